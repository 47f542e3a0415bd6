"""What a lesson shows on its screen."""
