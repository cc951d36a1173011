"""Files and text become versions and passages."""
