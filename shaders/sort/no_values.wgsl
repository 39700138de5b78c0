// A radix pass with keys alone.

fn load_values(tile: Tile) {}

fn store_values(present_slots: u32) {}
