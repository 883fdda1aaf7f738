"""The episode loop in the shapes that trainers take. Each adapter imports only its own library."""
