// Moves an outcome that a kernel left in scratch to where it belongs. It follows a kernel that had
// no binding to spare for the header, that wrote several vectors, or that runs under `Gpu::run`.

@group(0) @binding(0) var<uniform> settlement: Settlement;
@group(0) @binding(1) var<storage, read> outcomes: array<Header>;
@group(0) @binding(2) var<storage, read_write> destination: Header;
@group(0) @binding(3) var<storage, read_write> gate: Gate;

@compute @workgroup_size(1)
fn settle() {
    if gate.closed_by != 0u && gate.closed_by != settlement.serial {
        return;
    }
    var outcome = outcomes[settlement.slot];
    outcome.status = status_of(outcome);
    outcome.fault = OK;
    let failed = outcome.status != OK;

    if settlement.sets_len != 0u {
        destination = outcome;
    } else if failed && settlement.watched == 0u {
        // A watched call is retried or returned as an error, so its side outputs stay usable.
        outcome.len = destination.len;
        destination = outcome;
    }
    if failed && settlement.watched != 0u && gate.closed_by == 0u {
        gate = Gate(outcome, settlement.serial, settlement.slot, vec2(0u));
    }
}
