"""What is kept on this machine between questions, in SQLite files under the user's home folder."""
