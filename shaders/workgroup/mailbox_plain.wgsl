// A mailbox to which one lane posts at a time.
// It needs no workgroup atomics, which Mali's drivers are reported to get wrong (wgpu issue 8643).

var<workgroup> mailbox: u32;

fn post(word: u32) {
    mailbox = word;
}
