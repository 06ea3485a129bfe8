// What a search asks for: vendors, segments, providers and architectures, and words of a name.
const FACETS = ["vendor", "segment", "provider", "architecture"];
const valuesOf = (row, facet) => (facet === "segment" ? [row.segment, row.second_segment] : [row[facet]]).filter(Boolean);
/** For each facet, from its values in lower case to their spelling. */
const choices = Object.fromEntries(FACETS.map((facet) => {
  const offered = rows.filter((row) => !row.is_current && !(facet === "segment" && row.rented));
  return [facet, new Map(offered.flatMap((row) => valuesOf(row, facet)).sort().map((value) => [value.toLowerCase(), value]))];
}));
// A word of these may have no candidate here, and is a filter all the same.
const ELSEWHERE = {architecture: ["arm64", "x86_64"], segment: ["mobile", "desktop", "server", "embedded"], provider: ["aws", "azure", "gcp"]};
// What lscpu adds to a name.
const NOISE = /\((r|tm)\)|[®™]|model name:|@.*|\b[\d.]+ ?ghz|\b(with|w\/) .*|\b\d+th gen\b|\b(\d+|dual|quad|six|eight|twelve|sixteen)[- ]?cores?\b|\b(cpu|apu|processor)s?\b|(?<=\d{4}\w?) 0\b/g;

const tokensOf = (text) => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
for (const row of rows) row.words = ` ${tokensOf([row.name, row.cpu, row.microarchitecture, row.note].join(" ")).join(" ")} `;

function searched(text) {
  const named = {}, rest = [];
  for (const word of text.toLowerCase().replace(NOISE, " ").replaceAll("×", " x ").split(/[\s,]+/)) {
    const forms = [word, word.replace(/s$/, "")].map((form) => (Object.hasOwn(spellings, form) ? spellings[form] : form));
    const isOf = (facet) => forms.find((form) => choices[facet].has(form) || ELSEWHERE[facet]?.includes(form));
    const facet = FACETS.find(isOf);
    if (facet) (named[facet] ??= []).push(isOf(facet));
    else rest.push(...tokensOf(word.replace(/^(\d)x$/, "$1 x")));
  }
  // After a model's name, a count of cores is lscpu's. Alone, it is a wish.
  const cores = rest.some((word) => /\d{3}/.test(word)) ? null : Number(text.match(/\b(\d+)[- ]?cores?\b/i)?.[1]) || null;
  // The strictest that finds any counts: "E5-2680" is not the v4, nor "7950X" the 7950X3D.
  const words = rest.join(" "), having = (parts) => (row) => parts.every((part) => row.words.includes(part));
  const isNamed = (row) => rest.length > 1 && /\d/.test(words) && ` ${tokensOf(row.name).join(" ")}`.endsWith(` ${words}`);
  const ways = [isNamed, having(rest.map((word) => (/\d/.test(word) ? ` ${word} ` : ` ${word}`)))];
  return {named, words, cores, isHit: ways.find((way) => rows.some(way)) ?? having(rest.map((word) => ` ${word}`))};
}
