"""The programs. They read sensors and give commands, and never touch a device or a person."""
