"""What a user gives, or a corpus teaches, about its words."""
