//! What can be given a name for snippets.

use std::borrow::Cow;
use std::sync::Arc;

use super::each::Each;
use super::operation::Draft;
use crate::arena::Arena;
use crate::element::Element;
use crate::element::layout::{Scalar, Type};
use crate::error::Error;
use crate::exec::Storage;
use crate::ragged::{Matrices, Ragged, Rows};
use crate::size::Size;
use crate::vec::GpuVec;
use crate::wgsl::{Access, Named, Snippet};

/// What `input` and `output` take: a [`GpuVec`], an [`Arena`], a [`Ragged`] or its [`Matrices`].
pub trait Bindable {
    /// The type of the values.
    type Value: Element;

    #[doc(hidden)]
    fn parts(&self) -> (&GpuVec<Self::Value>, Option<&Rows>, Option<&Size>);
}

impl<T: Element> Bindable for GpuVec<T> {
    type Value = T;

    fn parts(&self) -> (&GpuVec<T>, Option<&Rows>, Option<&Size>) {
        (self, None, None)
    }
}

impl<T: Element> Bindable for Arena<T> {
    type Value = T;

    fn parts(&self) -> (&GpuVec<T>, Option<&Rows>, Option<&Size>) {
        (self, None, None)
    }
}

impl<T: Element> Bindable for Ragged<T> {
    type Value = T;

    fn parts(&self) -> (&GpuVec<T>, Option<&Rows>, Option<&Size>) {
        (self.values(), Some(self.rows()), None)
    }
}

impl<T: Element> Bindable for Matrices<T> {
    type Value = T;

    fn parts(&self) -> (&GpuVec<T>, Option<&Rows>, Option<&Size>) {
        (self.ragged.values(), Some(self.ragged.rows()), Some(&self.height))
    }
}

impl<B: Bindable> Bindable for &B {
    type Value = B::Value;

    fn parts(&self) -> (&GpuVec<B::Value>, Option<&Rows>, Option<&Size>) {
        B::parts(self)
    }
}

impl Draft {
    pub fn add_named(&mut self, named: Named, storage: &Arc<Storage>) -> usize {
        self.kernel.named.push(named);
        self.named.push(storage.clone());
        self.named.len() - 1
    }

    /// The position of the rows among the named vectors. Columns that share them bind them once.
    pub fn bind_rows(&mut self, rows: &Rows) -> usize {
        let (storage, ty) = match rows {
            Rows::Offsets(offsets) => (&offsets.storage, u32::TYPE),
            Rows::Ranges(ranges) => (&ranges.storage, <[u32; 2]>::TYPE),
        };
        let is_bound =
            |(named, bound): (&Named, &Arc<Storage>)| named.access == Access::Rows && Arc::ptr_eq(bound, storage);
        self.kernel.named.iter().zip(&self.named).position(is_bound).unwrap_or_else(|| {
            let name = format!("rows_{}", self.named.len()).into();
            self.add_named(Named { name, ty, access: Access::Rows, rows: None, height: None }, storage)
        })
    }
}

impl<T: Element, By> Each<'_, '_, T, By> {
    /// Lets snippets read a vector: `name[j]`, `name_len()`, and `name_at(j)`, which is zero past the end.
    /// A [`Ragged`] has accessors of its own.
    pub fn input(self, name: impl Into<Cow<'static, str>>, vector: &impl Bindable) -> Self {
        self.bind(name.into(), vector, Access::Read)
    }

    /// Lets snippets write to a vector or a [`Ragged`], whose lengths stay as they are: `name[j] = value`, or
    /// `name_set(j, value)`, which does nothing past the end. So make it with [`Gpu::zeros`](crate::Gpu::zeros): a
    /// vector from `with_capacity` is empty.
    ///
    /// `map` and `for_each` can read it as well. Other operations may run a snippet twice for an item,
    /// so they can only store.
    pub fn output(self, name: impl Into<Cow<'static, str>>, vector: &impl Bindable) -> Self {
        self.bind(name.into(), vector, Access::Write)
    }

    /// Lets the snippets of `map` and `for_each` update a vector of `u32` or `i32`: `atomicAdd(&name[j], 1u)`.
    pub fn atomic<U: Element>(mut self, name: impl Into<Cow<'static, str>>, vector: &GpuVec<U>) -> Self {
        if !matches!(U::TYPE, Type::Scalar(Scalar::U32 | Scalar::I32)) {
            self.note(Err(Error::Layout { element: U::TYPE.to_string(), reason: "atomics are u32 or i32".into() }));
        }
        self.bind(name.into(), vector, Access::Atomic)
    }

    pub(super) fn bind<B: Bindable>(mut self, name: Cow<'static, str>, bound: &B, access: Access) -> Self {
        let (values, rows, height) = bound.parts();
        let height = match height {
            Some(&Size::Fixed(height)) => {
                let uniform = format!("{name}_fixed_height");
                self = self.uniform(uniform.clone(), u32::try_from(height).unwrap_or(u32::MAX));
                Some(Snippet::new("height", uniform))
            }
            Some(Size::OfItem(snippet)) => Some(snippet.clone()),
            None => None,
        };
        let rows = rows.map(|rows| self.draft.bind_rows(rows));
        self.draft.add_named(Named { name, ty: B::Value::TYPE, access, rows, height }, &values.storage);
        self
    }
}
