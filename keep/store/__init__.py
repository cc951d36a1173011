"""SQLite: the schema, its migrations, and one module for each group of tables. All SQL is here."""
