export const MARKS = { solid: "●", pending: "■", weakened: "▲", fallen: "✕" };

/** The text in at most `most` lines of about `width` characters. */
export function wrap(text, width, most) {
  const lines = text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gu")) ?? [];
  if (lines.length > most) lines[most - 1] = `${lines[most - 1].slice(0, width - 1)}…`;
  return lines.slice(0, most);
}
