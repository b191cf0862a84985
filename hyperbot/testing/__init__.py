"""Property tests for the agent and for goals of your own."""
