// A sort of keys alone.

fn load_values(tile: u32) {}

fn store_values(present_slots: u32) {}
