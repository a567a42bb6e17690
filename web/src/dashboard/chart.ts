// Line charts against a run's time, drawn at the size they are shown.

import { html, svg } from "../dom";
import { clock, compact } from "../format";

export interface Sample {
  seconds: number;
  value: number;
  error?: number;
  isHollow?: boolean;
}

export interface Series {
  name: string;
  /** Its place among the colours, if that is not its place in the plot. */
  colour?: number;
  isDashed?: boolean;
  samples: Sample[];
}

export interface Plot {
  series: Series[];
  /** Named heights to draw across the chart, in place of a grid. */
  levels?: [string, number][];
  format?: (value: number) => string;
}

const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400];
/** The margins, in pixels. The right one has room for half of a time, or for a level's name. */
const LEFT = 46;
const TOP = 8;
const BOTTOM = 22;
const RIGHT = 26;
const RIGHT_WITH_LEVELS = 60;
const LABEL_HEIGHT = 13;
const COLOURS = 6;

export function colourClass(place: number): string {
  return `colour-${place % COLOURS}`;
}

function ticks(low: number, high: number, step: number): number[] {
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, place) => (first + place) * step);
}

function roundStep(rough: number): number {
  const unit = 10 ** Math.floor(Math.log10(rough));
  return unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
}

function draw({ series, levels = [], format = compact }: Plot, width: number, height: number): SVGElement[] {
  const samples = series.flatMap((each) => each.samples);
  if (samples.length === 0)
    return [svg("text", { x: width / 2, y: height / 2, "text-anchor": "middle" }, "Nothing measured yet")];
  const heights = [
    0,
    1e-6,
    ...samples.flatMap(({ value, error = 0 }) => [value - error, value + error]),
    ...levels.map((level) => level[1]),
  ];
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const values = ticks(low, high, roundStep((high - low) / Math.floor(height / 40)));
  const [bottom = 0, top = 1] = [values[0], values.at(-1)];
  const right = width - (levels.length > 0 ? RIGHT_WITH_LEVELS : RIGHT);
  const end = Math.max(1, ...samples.map((sample) => sample.seconds));
  const x = (seconds: number): number => LEFT + ((right - LEFT) * seconds) / end;
  const y = (value: number): number => TOP + ((height - TOP - BOTTOM) * (top - value)) / (top - bottom);
  const across = (value: number, style: string): SVGElement =>
    svg("path", { class: style, d: `M${LEFT} ${y(value)}H${right}` });

  const rough = end / Math.floor((right - LEFT) / 70);
  const times = ticks(
    0,
    end,
    TIME_STEPS.find((step) => step >= rough) ?? 86_400 * Math.ceil(rough / 86_400),
  ).filter((time) => time <= end);
  let lastLabel = Infinity;
  const hasRoom = (value: number): boolean =>
    lastLabel - y(value) >= LABEL_HEIGHT && (lastLabel = y(value)) >= 0;
  const marker = ({ seconds, value, error = 0, isHollow }: Sample): SVGElement[] => [
    svg("path", { class: "error-bar", d: `M${x(seconds)} ${y(value - error)}V${y(value + error)}` }),
    svg(
      "circle",
      { class: isHollow && "hollow", cx: x(seconds), cy: y(value), r: 3.5 },
      svg("title", {}, `${clock(seconds)}: ${format(value)} ± ${format(error)}`),
    ),
  ];
  return [
    ...(levels.length > 0
      ? levels.map(([, value]) => across(value, "level"))
      : values.map((value) => across(value, "grid"))),
    ...levels
      .filter(([, value]) => hasRoom(value))
      .map(([name, value]) => svg("text", { x: right + 8, y: y(value) }, name)),
    ...values.map((value) => svg("text", { x: LEFT - 8, y: y(value), "text-anchor": "end" }, format(value))),
    ...times.map((time) => svg("text", { x: x(time), y: height - 8, "text-anchor": "middle" }, clock(time))),
    ...series.map(({ samples: own, colour, isDashed }, place) =>
      svg(
        "g",
        { class: `series ${colourClass(colour ?? place)}`, "stroke-dasharray": isDashed && "4 3" },
        svg("polyline", { points: own.map(({ seconds, value }) => `${x(seconds)},${y(value)}`).join(" ") }),
        ...own.filter((sample) => sample.error !== undefined || own.length === 1).flatMap(marker),
      ),
    ),
  ];
}

export class Chart {
  private readonly picture = svg("svg", { role: "img" });
  private readonly legend = html("div", { class: "legend" });
  readonly element: HTMLElement;
  private plot: Plot = { series: [] };

  constructor(title: string, note: string, style = "") {
    this.picture.ariaLabel = title;
    this.element = html(
      "section",
      { class: `card chart ${style}` },
      html("h3", {}, title),
      html("small", {}, note),
      this.picture,
      this.legend,
    );
    new ResizeObserver(() => this.show(this.plot)).observe(this.element);
  }

  show(plot: Plot): void {
    const { width, height } = this.picture.getBoundingClientRect();
    this.plot = plot;
    if (width === 0) return;
    this.picture.replaceChildren(...draw(plot, width, height));
    const names = plot.series.flatMap(({ name, colour, isDashed }, place) =>
      isDashed ? [] : [html("span", { class: colourClass(colour ?? place) }, name)],
    );
    this.legend.replaceChildren(...(names.length > 1 ? names : []));
  }
}
