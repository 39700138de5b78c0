//! WGSL declarations for element types.

use super::names;
use crate::element::layout::{Struct, Type};
use crate::error::{Error, Result};

fn declare_struct(layout: &Struct) -> String {
    let mut text = format!("struct ${} {{\n", layout.name);
    for (field, size) in layout.sized_members() {
        let padding = size.map_or(String::new(), |bytes| format!("@size({bytes}) "));
        text += &format!("    {padding}${}: {:#},\n", field.name, field.ty);
    }
    text + "}\n"
}

/// Declares each struct among `types` and inside them, once.
pub(super) fn declare_structs(types: impl Iterator<Item = &'static Type>, backend: wgpu::Backend) -> Result<String> {
    let mut pending: Vec<_> = types.collect();
    let (mut declared, mut text) = (Vec::new(), String::new());
    while let Some(ty) = pending.pop() {
        pending.extend(ty.parts());
        if let Type::Struct(layout) = ty
            && !declared.contains(&layout)
        {
            names::check(layout.name)?;
            layout.members().iter().try_for_each(|field| names::check(field.name))?;
            // naga's GLSL leaves `@size` out.
            if backend == wgpu::Backend::Gl
                && let Some((field, _)) = layout.sized_members().iter().find(|(_, size)| size.is_some())
            {
                let reason = format!(
                    "OpenGL cannot skip the padding after `{}`. Remove it, or make it fields without a leading `_`",
                    field.name
                );
                return Err(Error::Layout { element: layout.name.into(), reason });
            }
            declared.push(layout);
            text += &declare_struct(layout);
        }
    }
    Ok(text)
}
