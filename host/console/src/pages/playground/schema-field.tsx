import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton, NumberField, Prose, Select, TextField } from "#ui";
import { JsonField } from "./json-field.tsx";
import styles from "./playground.module.css";
import { isObject, list, own, type Property, type Shape, shapeOf } from "./shape.ts";
import { blank, holds, isVariant, tagOf } from "./values.ts";

interface Bound {
  /** The whole schema, which references lead into. */
  root: unknown;
  /** Undefined leaves the field out of the arguments. */
  value: unknown;
  onChange: (value: unknown) => void;
}

type FieldProps = Bound & Property;

export function Properties({
  properties,
  root,
  value,
  onChange,
}: Bound & { properties: Property[] }): ReactNode {
  return properties.map((property) => (
    <SchemaField
      key={property.name}
      {...property}
      root={root}
      value={own(value, property.name)}
      onChange={(next) => onChange({ ...(isObject(value) && value), [property.name]: next })}
    />
  ));
}

const word = (value: unknown): string =>
  typeof value === "string" ? value : JSON.stringify(value);

function SchemaField(props: FieldProps): ReactNode {
  const { name, schema, required, root, value, onChange } = props;
  const shape = shapeOf(schema, root);
  const field = {
    label: required ? name : `${name} (optional)`,
    description: shape.description && <Prose text={shape.description} />,
    placeholder: shape.fallback == null ? undefined : word(shape.fallback),
  };
  const nothing = required && shape.nullable ? null : undefined;
  const isRequired = required && !shape.nullable;
  // What was written as JSON stays so, for as long as its own control could not show it.
  const [wasUnfit] = useState(!holds(shape, value));
  if (shape.kind === "json" || wasUnfit)
    return <JsonField {...field} value={value} onChange={onChange} />;
  switch (shape.kind) {
    case "text":
      return (
        <TextField
          {...field}
          rows={1}
          value={typeof value === "string" ? value : ""}
          onChange={(text) => onChange(text || (isRequired ? "" : nothing))}
        />
      );
    case "number":
      return (
        <NumberField
          {...field}
          isRequired={isRequired}
          step={shape.integer ? 1 : undefined}
          validate={(number) =>
            Math.abs(number) > Number.MAX_SAFE_INTEGER
              ? "This would be rounded. Write it as a string, in JSON."
              : null
          }
          value={typeof value === "number" ? value : undefined}
          onChange={(number) => onChange(number ?? nothing)}
        />
      );
    case "options": {
      const options = shape.values.map((it) => ({ value: JSON.stringify(it), label: word(it) }));
      const unset = {
        value: "",
        label: field.placeholder ? `Default (${field.placeholder})` : "Not set",
      };
      return (
        <Select
          {...field}
          isRequired={isRequired}
          options={isRequired ? options : [unset, ...options]}
          value={value == null ? "" : JSON.stringify(value)}
          onChange={(json) => onChange(json ? JSON.parse(json) : nothing)}
        />
      );
    }
    default:
      return (
        <Group
          {...props}
          shape={shape}
          label={field.label}
          onClear={isRequired ? undefined : () => onChange(nothing)}
        />
      );
  }
}

interface GroupProps extends FieldProps {
  shape: Shape;
  label: string;
  onClear?: () => void;
}

/** A field of several controls. With no value it stays shut, or one that contains itself would never end. */
function Group({ label, onClear, ...props }: GroupProps): ReactNode {
  const { name, schema, shape, root, value, onChange } = props;
  const [wasOpened, setOpened] = useState(value != null);
  const isOpen = wasOpened || value != null;
  const open = (): void => {
    setOpened(true);
    onChange(blank(schema, root));
  };
  const clear = (): void => {
    setOpened(false);
    onClear?.();
  };
  return (
    <fieldset className={styles.group}>
      <legend className="field-label">{label}</legend>
      {isOpen && onClear && <IconButton small icon={X} label={`Clear ${name}`} onPress={clear} />}
      {shape.description && (
        <p className="field-description">
          <Prose text={shape.description} />
        </p>
      )}
      <div className={styles.parts}>
        {isOpen || shape.kind === "list" ? (
          <Parts {...props} />
        ) : (
          <Button small icon={Plus} onPress={open}>
            Set {name}
          </Button>
        )}
      </div>
    </fieldset>
  );
}

function Parts({ shape, ...props }: FieldProps & { shape: Shape }): ReactNode {
  const { name, root, value, onChange } = props;
  switch (shape.kind) {
    case "object":
      return <Properties {...props} properties={shape.properties} />;
    case "list":
      return <Items {...props} schema={shape.item} />;
    case "union":
      return <Union {...props} variants={shape.variants} />;
    case "tuple": {
      const places = shape.items.map((schema, at) => ({
        name: `${name} ${at + 1}`,
        schema,
        required: true,
      }));
      return places.map((place, at) => (
        <SchemaField
          key={place.name}
          {...place}
          root={root}
          value={list(value)[at]}
          onChange={(next) => onChange(places.map((_, it) => (it === at ? next : list(value)[it])))}
        />
      ));
    }
    default:
      return <SchemaField {...props} name="value" required />;
  }
}

function Items({ name, schema, root, value, onChange }: FieldProps): ReactNode {
  const items = list(value);
  // Items have no identity, so after a removal each control starts again from its value.
  const [removals, setRemovals] = useState(0);
  const remove = (at: number): void => {
    setRemovals(removals + 1);
    onChange(items.toSpliced(at, 1));
  };
  return (
    <>
      {[...items.keys()].map((at) => (
        <div key={`${removals} ${at}`} className={styles.item}>
          <SchemaField
            name={`${name} ${at + 1}`}
            required
            schema={schema}
            root={root}
            value={items[at]}
            onChange={(next) => onChange(items.with(at, next))}
          />
          <IconButton
            small
            icon={X}
            label={`Remove ${name} ${at + 1}`}
            onPress={() => remove(at)}
          />
        </div>
      ))}
      <Button small icon={Plus} onPress={() => onChange([...items, blank(schema, root)])}>
        Add to {name}
      </Button>
    </>
  );
}

function variantName(shape: Shape, root: unknown): string {
  const tag = tagOf(shape, root);
  if (tag) return word(tag.value);
  if (shape.title) return shape.title;
  if (shape.kind === "options") return shape.values.map(word).join(", ");
  return (
    (shape.kind === "object" && shape.properties.map((it) => it.name).join(", ")) || shape.kind
  );
}

export function Union({
  variants,
  ...props
}: Bound & { name: string; variants: unknown[] }): ReactNode {
  const { name, root, value, onChange } = props;
  const shapes = variants.map((variant) => shapeOf(variant, root));
  const [chosen, setChosen] = useState(() =>
    Math.max(
      shapes.findIndex((it) => isVariant(it, root, value)),
      0,
    ),
  );
  const choose = (at: number): void => {
    setChosen(at);
    onChange(blank(variants[at], root));
  };
  const shape = shapes[chosen];
  return (
    <>
      <Select
        label={`Kind of ${name}`}
        options={shapes.map((it, at) => ({ value: String(at), label: variantName(it, root) }))}
        value={String(chosen)}
        onChange={(at) => choose(Number(at))}
      />
      {shape?.kind === "object" ? (
        <Properties
          key={chosen}
          {...props}
          properties={shape.properties.filter(
            (it) => !(it.required && it.name === tagOf(shape, root)?.name),
          )}
        />
      ) : (
        // A union within a union may be this one again, so it is written as JSON.
        <SchemaField
          key={chosen}
          {...props}
          name="value"
          required
          schema={shape?.kind === "union" ? {} : variants[chosen]}
        />
      )}
    </>
  );
}
