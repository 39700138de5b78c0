// A loop that waits for what it wrote to a full arena would never end. The call has failed by then, so it may stop.
//
// It looks only now and then, so that most loops still make all their requests, and the size needed is exact.

const TURNS_BETWEEN_LOOKS = 4096u;

var<private> has_given_up: bool;

fn gives_up(turns: vec2<u32>) -> bool {
    if turns.x % TURNS_BETWEEN_LOOKS == 0u {
        has_given_up = an_arena_is_full();
    }
    return has_given_up;
}
