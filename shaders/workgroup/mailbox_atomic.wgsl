// A mailbox to which several lanes may post at once, and any one of them wins. Metal needs it too: its
// compiler is reported to drop the load of a plain word that one lane stored (wgpu issue 4500).

var<workgroup> mailbox: atomic<u32>;

fn post(word: u32) {
    atomicStore(&mailbox, word);
}
