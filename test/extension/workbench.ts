import type { Locator, Page } from 'playwright-core';

/** The parts of the workbench that the UI tests click. Every step waits for what it needs. */
export class Workbench {
  constructor(readonly page: Page) {
    page.setDefaultTimeout(60_000);
  }

  async openTesting(): Promise<void> {
    // Not the link itself, which a badge covers.
    await this.page.locator('.activitybar .action-item:has(> a[aria-label^="Testing"])').click();
    await this.page.locator('.test-explorer .monaco-list-row').first().waitFor();
  }

  /** A row of the test tree, optionally only once it is in `state`, such as "Passed". */
  row(label: string, state = ''): Locator {
    const rows = this.page.locator(`.test-explorer .monaco-list-row[aria-label*="(${state}"]`);
    return rows.filter({ has: this.page.locator(`.label:text-is("${label}"), .label :text-is("${label}")`) });
  }

  async clickRowAction(label: string, action: string): Promise<void> {
    await this.row(label).hover();
    // "Run Test with Coverage" starts as "Run Test" does.
    await this.row(label).locator(`a[aria-label^="${action}"]:not([aria-label^="${action} with "])`).click();
  }

  async expand(label: string): Promise<void> {
    if ((await this.row(label).getAttribute('aria-expanded')) !== 'true') {
      await this.row(label).locator('.monaco-tl-twistie').click();
    }
  }

  async clickViewAction(action: string): Promise<void> {
    await this.page.locator('.test-explorer').hover();
    await this.page.locator(`.sidebar a[aria-label^="${action}"]`).first().click();
  }

  /** Opens the context menu of a row, and returns its entries. */
  async openMenu(label: string): Promise<string[]> {
    await this.row(label).click({ button: 'right' });
    const entries = this.page.locator('.monaco-menu .action-label:not(.separator)');
    await entries.first().waitFor();
    return entries.allTextContents();
  }

  /** By the keyboard, since a menu ignores clicks for a moment after it opens. */
  async chooseFromMenu(title: string): Promise<void> {
    await this.page.locator('.monaco-menu').getByText(title, { exact: true }).hover();
    await this.page.keyboard.press('Enter');
  }

  /** Waits for a decoration that adds `text`. The editor draws it with CSS, so it is in no element's text. */
  async markedText(text: string): Promise<void> {
    const spans = "[...document.querySelectorAll('.view-line span')]";
    const content = JSON.stringify(JSON.stringify(text));
    await this.page.waitForFunction(
      `${spans}.some((span) => getComputedStyle(span, '::after').content === ${content})`,
    );
  }

  /** Opens the quick fixes of the first line that holds `text`, and returns the one that has the focus. */
  async openQuickFixes(text: string | RegExp): Promise<Locator> {
    const line = this.page.locator('.editor-instance .view-line', { hasText: text }).first();
    // Clear of the margin, where a light bulb may stand.
    await line.click({ position: { x: 70, y: 5 } });
    // In white space there is no light bulb.
    await this.page.keyboard.press('End');
    // A moved cursor makes the editor ask by itself, which cancels a request from the keyboard that is under way.
    await this.page.locator('.editor-instance :is(.lightBulbWidget, [class*="gutter-lightbulb"])').waitFor();
    const focused = this.page.locator('.action-widget .monaco-list-row.focused');
    // The bulb may have been an earlier line's.
    for (let attempt = 1; attempt <= 6 && !(await focused.isVisible()); attempt++) {
      await this.page.keyboard.press('ControlOrMeta+.');
      await focused.waitFor({ timeout: 3000 * attempt }).catch(() => undefined);
    }
    return focused;
  }

  lens(title: string): Locator {
    return this.page.locator('.codelens-decoration a').getByText(title, { exact: true }).first();
  }

  notification(text: string): Locator {
    return this.page.locator('.notification-list-item', { hasText: text });
  }

  /** Waits for an input box that says `prompt`, and returns what it held before `value` was put in. */
  async answerInput(prompt: string, value?: string): Promise<string> {
    const input = this.page.locator('.quick-input-widget', { hasText: prompt }).locator('input[type="text"]');
    const offered = await input.inputValue();
    if (value !== undefined) await input.fill(value);
    await input.press('Enter');
    return offered;
  }

  /** Needs the terminal's DOM renderer. */
  terminalShows(text: string): Promise<void> {
    return this.page.locator('.terminal-wrapper.active .xterm-rows', { hasText: text }).waitFor();
  }

  async typeInTerminal(text: string, key = 'Enter'): Promise<void> {
    await this.page.locator('.terminal-wrapper.active .xterm-screen').click();
    await this.page.keyboard.type(text);
    await this.page.keyboard.press(key);
  }

  async openFile(name: string): Promise<void> {
    await this.pick(name, name);
    await this.page.locator('.tab.active', { hasText: name }).waitFor();
  }

  runCommand(title: string): Promise<void> {
    return this.pick(`>${title}`, title);
  }

  /** The list is made when it opens, so one that came before the command or file is opened again. */
  private async pick(typed: string, entry: string): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      await this.page.keyboard.press('F1');
      try {
        // A webview that gets the focus back closes a list that opens in the same moment.
        await this.page.locator('.quick-input-box input').fill(typed, { timeout: 3000 * attempt });
        await this.page
          .locator('.quick-input-list .monaco-list-row', { hasText: entry })
          .first()
          .click({ timeout: 3000 * attempt });
        return;
      } catch (error) {
        if (attempt === 6) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
  }
}
