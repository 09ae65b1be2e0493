/** An Explorer's exported file: the Explorer, and below it the report, which is what prints. */
import type { AnyModel } from "@anywidget/types";
import { fill, html } from "../../lib/dom";
import { Store } from "../../lib/store";
import { followTheme } from "../../lib/theme";
import { report } from "../../panels/report";
import styles from "../../styles/report.css";
import explorer from "../explorer";

interface Page {
  model: AnyModel;
  el: HTMLElement;
  /** Another model of the same file, which starts from other settings. */
  open(start: object): AnyModel;
}

export default {
  render({ model, el, open }: Page) {
    explorer.render({ model, el });
    const { signal } = new AbortController();
    const root = html("article", { class: "report" });
    // The cards take the Explorer's styles, under a root of their own.
    const shared = el.querySelector(".shandy > style")?.textContent ?? "";
    const style = html("style", {}, shared.replace(/\.shandy(?![\w-])/g, ".shandy-report"), styles);
    el.append(root);
    followTheme(root, signal);
    const sections = report((start) => new Store(open(start), signal));
    fill(root, style, sections);
    const links = sections.map((section, at) => {
      section.id = `section-${at + 1}`;
      return html("a", { href: `#${section.id}` }, section.firstChild?.textContent);
    });
    el.querySelector(".shandy")?.before(html("nav", { class: "contents" }, "Report:", links));
    // Only under this mark does the theme follow the system's, and paper is always light.
    const mark = (isOn: boolean) => document.body.toggleAttribute("data-shandy-page", isOn);
    addEventListener("beforeprint", () => mark(false));
    addEventListener("afterprint", () => mark(true));
  },
};
