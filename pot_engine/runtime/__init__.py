"""What a program computes with. It runs inside the sandbox, so it uses only the standard library."""
