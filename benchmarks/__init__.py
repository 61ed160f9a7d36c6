"""Speed, as ratios measured in one run. From the top folder: python -m benchmarks.grid"""
