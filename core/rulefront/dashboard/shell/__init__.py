"""What every page stands in: navigation, the frame, the visitor's state and the caches."""
