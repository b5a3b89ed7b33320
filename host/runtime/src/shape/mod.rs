//! The mapping between WIT and JSON. A [`Shape`] yields the schema, the decoder and the encoder, so
//! the three cannot disagree. docs/components.md has the table.

mod decode;
mod encode;
mod schema;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use wasmtime::component::Type;
use wasmtime::component::types::ComponentFunc;

pub(crate) use decode::decode_arguments;
pub(crate) use encode::encode;
pub(crate) use schema::{Direction, object_schema};

/// Beyond this, JavaScript would round a JSON number.
pub(crate) const LARGEST_EXACT_INTEGER: i128 = 1 << 53;
/// WIT shares types by name and a schema spells them out, so a small file could make a vast one.
const MOST_PARTS: usize = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Shape {
    Bool,
    Integer(Integer),
    F32,
    F64,
    Char,
    String,
    Bytes,
    List(Box<Shape>),
    Tuple(Vec<Shape>),
    Record(Vec<Field>),
    Enum(Vec<String>),
    Flags(Vec<String>),
    Variant(Vec<Case>),
    Option(Box<Shape>),
    Result { ok: Option<Box<Shape>>, err: Option<Box<Shape>> },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Integer {
    S8,
    U8,
    S16,
    U16,
    S32,
    U32,
    S64,
    U64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) shape: Shape,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) payload: Option<Shape>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Unsupported {
    #[error("a resource has no JSON form")]
    Resource,
    #[error("{0} has no JSON form")]
    Type(&'static str),
    #[error("its types have more than {MOST_PARTS} parts")]
    TooLarge,
}

/// The parameters and the return type.
pub(crate) fn of_function(
    function: &ComponentFunc,
) -> Result<(Vec<Field>, Option<Shape>), Unsupported> {
    let mut reader = Reader { parts_left: MOST_PARTS };
    Ok((reader.fields(function.params())?, reader.optional(function.results().next())?))
}

struct Reader {
    parts_left: usize,
}

impl Reader {
    fn shape(&mut self, ty: Type) -> Result<Shape, Unsupported> {
        self.spend(1)?;
        Ok(match ty {
            Type::Bool => Shape::Bool,
            Type::S8 => Shape::Integer(Integer::S8),
            Type::U8 => Shape::Integer(Integer::U8),
            Type::S16 => Shape::Integer(Integer::S16),
            Type::U16 => Shape::Integer(Integer::U16),
            Type::S32 => Shape::Integer(Integer::S32),
            Type::U32 => Shape::Integer(Integer::U32),
            Type::S64 => Shape::Integer(Integer::S64),
            Type::U64 => Shape::Integer(Integer::U64),
            Type::Float32 => Shape::F32,
            Type::Float64 => Shape::F64,
            Type::Char => Shape::Char,
            Type::String => Shape::String,
            Type::List(list) if list.ty() == Type::U8 => Shape::Bytes,
            Type::List(list) => Shape::List(Box::new(self.shape(list.ty())?)),
            Type::Tuple(tuple) => {
                Shape::Tuple(tuple.types().map(|ty| self.shape(ty)).collect::<Result<_, _>>()?)
            }
            Type::Record(record) => {
                Shape::Record(self.fields(record.fields().map(|field| (field.name, field.ty)))?)
            }
            Type::Enum(cases) => Shape::Enum(self.names(cases.names())?),
            Type::Flags(flags) => Shape::Flags(self.names(flags.names())?),
            Type::Variant(variant) => {
                self.spend(variant.cases().len())?;
                let cases = variant.cases().map(|case| {
                    Ok(Case { name: case.name.into(), payload: self.optional(case.ty)? })
                });
                Shape::Variant(cases.collect::<Result<_, _>>()?)
            }
            Type::Option(option) => Shape::Option(Box::new(self.shape(option.ty())?)),
            Type::Result(result) => Shape::Result {
                ok: self.optional(result.ok())?.map(Box::new),
                err: self.optional(result.err())?.map(Box::new),
            },
            Type::Own(_) | Type::Borrow(_) => return Err(Unsupported::Resource),
            Type::Stream(_) => return Err(Unsupported::Type("a stream")),
            Type::Future(_) => return Err(Unsupported::Type("a future")),
            // The engine leaves the proposals for these off.
            Type::ErrorContext | Type::Map(_) | Type::FixedLengthList(_) => {
                return Err(Unsupported::Type("a type from beyond WASI 0.2"));
            }
        })
    }

    fn optional(&mut self, ty: Option<Type>) -> Result<Option<Shape>, Unsupported> {
        ty.map(|ty| self.shape(ty)).transpose()
    }

    fn fields<'a>(
        &mut self,
        fields: impl Iterator<Item = (&'a str, Type)>,
    ) -> Result<Vec<Field>, Unsupported> {
        fields.map(|(name, ty)| Ok(Field { name: name.into(), shape: self.shape(ty)? })).collect()
    }

    fn names<'a>(
        &mut self,
        names: impl ExactSizeIterator<Item = &'a str>,
    ) -> Result<Vec<String>, Unsupported> {
        self.spend(names.len())?;
        Ok(names.map(Into::into).collect())
    }

    fn spend(&mut self, parts: usize) -> Result<(), Unsupported> {
        self.parts_left = self.parts_left.checked_sub(parts).ok_or(Unsupported::TooLarge)?;
        Ok(())
    }
}

impl Shape {
    /// Within another option, `null` would be ambiguous, so this one travels as `{"some": …}`.
    fn is_option(&self) -> bool {
        matches!(self, Self::Option(_))
    }
}

impl Integer {
    fn range(self) -> RangeInclusive<i128> {
        match self {
            Self::S8 => i8::MIN.into()..=i8::MAX.into(),
            Self::U8 => 0..=u8::MAX.into(),
            Self::S16 => i16::MIN.into()..=i16::MAX.into(),
            Self::U16 => 0..=u16::MAX.into(),
            Self::S32 => i32::MIN.into()..=i32::MAX.into(),
            Self::U32 => 0..=u32::MAX.into(),
            Self::S64 => i64::MIN.into()..=i64::MAX.into(),
            Self::U64 => 0..=u64::MAX.into(),
        }
    }
}
