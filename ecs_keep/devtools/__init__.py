"""The inspector, the overlays, the live profile, and their widgets."""
