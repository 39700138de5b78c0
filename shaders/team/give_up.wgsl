// `arena/give_up.wgsl` for a loop that all of a team's lanes must leave together.

fn team_gives_up(turns: vec2<u32>) -> bool {
    // FXC takes the result of a function with an early `return` for non-uniform.
    var agreed_on = false;
    // The first turn asks too, so that nested loops do not each wait for their next look.
    if turns.x % TURNS_BETWEEN_LOOKS <= 1u {
        agreed_on = agree_on(u32(gives_up(turns))) != 0u;
        has_given_up |= agreed_on;
    }
    return agreed_on;
}

// The same for every lane, and with no barrier. If an arena is full, that is reported in the place of this fault.
fn is_past_limit(turns: vec2<u32>) -> bool {
    let is_past = turns.x > (1u << 20u);
    own_fault = select(own_fault, TOO_MANY_TURNS, is_past);
    return is_past;
}
