"""Reading users' files and assembling them into studies."""
