"""Mocks of the services that the remote drivers speak to."""
