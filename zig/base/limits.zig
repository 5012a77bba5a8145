//! The limits of docs/safety.md.

pub const file_size_max = 256 << 20;
pub const section_count_max = 1024;
pub const id_bits = 21;
/// The one 21-bit number that is never an id.
pub const no_id: u32 = (1 << id_bits) - 1;
pub const id_count_max = no_id;
pub const text_size_max = (128 << 20) - 1;
pub const token_size_max = 4096;
pub const affix_size_max = 64;
pub const step_count_max = 128;
pub const template_item_count_max = 256;
pub const transition_count_max = 1 << 22;
pub const growth_max = 1 << 16;
pub const input_size_max = 1 << 30;
/// How many numbers a call may output where the input does not bound them: matrices, runs and repeated placeholders.
pub const output_count_max = 1 << 28;
pub const row_count_max = 1 << 24;
pub const work_per_byte = 256;
pub const work_base = 1 << 24;
/// How far a look-up may have to probe. Only a vocabulary made to collide comes near it.
pub const probe_count_max = 1024;
