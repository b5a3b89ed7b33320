/**
 * Why a number cannot be taken as it was typed. A locale's parser drops its mark for thousands
 * wherever that stands, so in English it would read `2,50` as 250, and in German `0.5` as 5.
 */
export function separatorFault(typed: string, locale: string): string | undefined {
  const format = new Intl.NumberFormat(locale, { numberingSystem: "latn" });
  const group = format.formatToParts(1e6).find(({ type }) => type === "group")?.value;
  // No other mark is anyone's decimal point.
  if ((group !== "," && group !== ".") || !typed.includes(group)) return undefined;
  const text = typed.trim();
  const english = group === "," ? text : text.replace(/[.,]/g, (it) => (it === "." ? "," : "."));
  // India has groups of two before the last.
  if (/^[-+−]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/.test(english)) return undefined;
  return `“${text}” is unclear. Type it again, as in ${format.format(2.5)} or 2500.`;
}
