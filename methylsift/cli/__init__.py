"""The `methylsift` command."""
