"""Every step of the demos, in a window of 1280 × 720."""

LAPTOP = {"width": 1280, "height": 720}
STEPS = {
    "subtypes": ["Explore", "Quality", "Differences", "Predict"],
    "arrays": ["Performance", "CpG ranking", "Model grid", "Model selection"],
    "sequencing": ["Differences", "Quality", "Divergence fits", "Cutoff", "DMPs", "Performance"],
    "survival": ["Predict"],
}


def test_every_step_shows_its_line_and_its_whole_figure(user, server):
    user.page.set_viewport_size(LAPTOP)
    user.page.goto(server.url)
    for demo, (first, *others) in STEPS.items():
        user.press(f"Demo of {demo}")
        user.sees_whole_figure()
        assert user.page.get_by_role("heading", level=1).inner_text() == first
        for step in others:
            user.go_to(step)
            user.sees_whole_figure()
        user.go_to("Start")
