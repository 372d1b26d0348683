"""The controller: it finds the tables, has a program planned and run, and checks what comes back."""
