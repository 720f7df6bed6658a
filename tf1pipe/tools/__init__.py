"""The work behind the commands. Each tool consumes records and knows no engine."""
