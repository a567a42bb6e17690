// Building elements. A string child is always text, never markup.

type Attributes = Record<string, string | number | boolean | undefined>;
type Child = Node | string | false | null | undefined;

export function fill<E extends Element>(element: E, attributes: Attributes, children: Child[] = []): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes: Attributes, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

export function select(label: string, onChange: (value: string) => void): HTMLSelectElement {
  const element = html("select", { "aria-label": label });
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

/** Options that have not changed are left alone, so that an open list stays open. */
export function setOptions(
  element: HTMLSelectElement,
  options: [value: string, text: string][],
  chosen: string,
): void {
  if (element.dataset.options !== JSON.stringify(options)) {
    element.dataset.options = JSON.stringify(options);
    element.replaceChildren(...options.map(([value, text]) => html("option", { value }, text)));
  }
  if (element.value !== chosen) element.value = chosen;
}

/** Text that has not changed is left alone, as a screen reader would repeat it. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows a modal dialog. Escape, its button or a click beside it removes it. */
export function openDialog(title: string, ...children: Child[]): HTMLDialogElement {
  const close = button({ class: "plain", "aria-label": "Close" }, () => dialog.close(), "✕");
  // The focus starts at the top unless a child asks for it. Further down, it would scroll a long dialog.
  const heading = html("h2", { tabindex: -1 }, title);
  const body = html("div", { class: "dialog-body" }, heading, close, ...children);
  const dialog = html("dialog", { "aria-label": title }, body);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("pointerdown", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Asks before something is deleted. */
export function confirmThen(question: string, detail: string, erase: () => void): void {
  const keep = button({ autofocus: true }, () => dialog.close(), "Keep it");
  const confirm = (): void => {
    dialog.close();
    erase();
  };
  const choices = html(
    "div",
    { class: "row" },
    keep,
    button({ class: "danger" }, confirm, "Delete for good"),
  );
  const dialog = openDialog(question, html("p", {}, detail), choices);
}
