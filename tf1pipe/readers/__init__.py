"""Three readers behind one interface."""
