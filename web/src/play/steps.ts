// Stepping through the game, by hand or by itself, and a field to type a move in.

import { button, html, svg } from "../dom";
import { lineEnd, type MoveNode } from "../library/tree";
import { attempt } from "../notice";
import { sleep, Task } from "../task";
import type { GameSession } from "./session";

const AUTOPLAY_MS = 900;

interface Step {
  key: string;
  label: string;
  icon: string;
  from: (node: MoveNode, root: MoveNode) => MoveNode | undefined;
}

const STEPS: Step[] = [
  { key: "Home", label: "First position", icon: "M5 4v12M15 4l-6 6 6 6", from: (_, root) => root },
  { key: "ArrowLeft", label: "Previous move", icon: "M13 4l-6 6 6 6", from: (node) => node.parent },
  { key: "ArrowRight", label: "Next move", icon: "M7 4l6 6-6 6", from: (node) => node.children[0] },
  { key: "End", label: "Last position", icon: "M15 4v12M5 4l6 6-6 6", from: lineEnd },
];

function glyph(path: string): SVGElement {
  return svg("svg", { class: "glyph", viewBox: "0 0 20 20" }, svg("path", { d: path }));
}

export class Steps {
  private readonly field = html("input", {
    "aria-label": "Type a move",
    placeholder: "Type a move",
    autocapitalize: "off",
    autocomplete: "off",
    enterkeyhint: "go",
    spellcheck: "false",
  });
  private readonly autoplayButton = button(
    { "aria-label": "Autoplay", title: "Autoplay", "aria-keyshortcuts": "p" },
    () => this.toggleAutoplay(),
    glyph("M6 4l10 6-10 6z"),
  );
  readonly element = html(
    "div",
    { class: "row steps" },
    ...STEPS.map((step) =>
      button({ "aria-label": step.label, title: step.label }, () => this.take(step), glyph(step.icon)),
    ),
    this.autoplayButton,
    this.field,
  );
  private readonly autoplay = new Task();
  private session?: GameSession;
  /** The session that plays by itself. */
  private playing?: GameSession;

  constructor() {
    this.field.addEventListener("keydown", (event) => {
      if (event.key === "Enter") attempt(this.playTyped());
    });
  }

  /** With no session, as when nobody is looking, autoplay waits. */
  follow(session?: GameSession): void {
    this.session = session;
    if (session && (session !== this.playing || session.cursor.children.length === 0))
      this.playing = undefined;
    this.autoplayButton.ariaPressed = String(this.playing !== undefined);
    if (!session || !this.playing) return this.autoplay.stop();
    this.autoplay.follow([session.view], async (signal) => {
      await sleep(AUTOPLAY_MS, signal);
      session.goTo(session.cursor.children[0] ?? session.cursor);
    });
  }

  /** At the end of a line it starts from the beginning. */
  toggleAutoplay(session = this.session): void {
    if (session?.cursor.children.length === 0) session.goTo(session.open.tree.root);
    this.playing = this.playing === session ? undefined : session;
    this.follow(this.session);
  }

  /** Says whether the key is one of its own. */
  press(key: string): boolean {
    const step = STEPS.find((each) => each.key === key);
    if (step) this.take(step);
    if (key.toLowerCase() === "p") this.toggleAutoplay();
    return step !== undefined;
  }

  private take(step: Step): void {
    this.playing = undefined;
    const node = this.session && step.from(this.session.cursor, this.session.open.tree.root);
    if (node) this.session?.goTo(node);
  }

  private async playTyped(): Promise<void> {
    const text = this.field.value.trim();
    if (!text) return;
    // The next move may be typed before this one is done.
    this.field.value = "";
    try {
      await this.session?.playTyped(text);
    } catch (error) {
      this.field.value ||= text;
      throw error;
    }
  }
}
