"""Model back ends behind one call, with validated answers and a daily cap."""
