"""The loops over every agent."""
