// Runs a locator's steps on this document. Steps are lazy, so nth(3) stops the search at the fourth match.
import type { Step } from '../../shared/locators/steps';
import { Refusal } from '../../shared/refusal';
import { isElement } from '../dom/flat-tree';
import { maskedAttribute } from '../dom/masking/masked';
import { sensitivityOf } from '../dom/masking/secrets';
import { counts, observe, queryObserved } from '../dom/mutations';
import { CssMatcher } from './by-css';
import { byRole } from './by-role';
import { nodesByXPath } from './by-xpath';
import { hasVisibleBox } from './states';
import { Texts, textTest } from './text';
import {
  descendants,
  inDocumentOrder,
  isInside,
  OPEN_SHADOWS,
  type Scope,
  type ShadowAccess,
  shadowRootsUnder,
} from './tree';

type Elements = IteratorObject<Element>;

const LABELLED = '[aria-label],[aria-labelledby],button,input,meter,output,progress,select,textarea';

let elementsAtLastWalk = -1;

/** Learns what the sensitive fields hold before anything is matched, so that their echoes are masked too. */
export function learnSecrets(): void {
  const query = (): Element[] => queryObserved('input:not([type=hidden],[type=checkbox],[type=radio]),textarea');
  query();
  if (elementsAtLastWalk !== counts.elements)
    for (const root of shadowRootsUnder(document, OPEN_SHADOWS)) observe(root);
  elementsAtLastWalk = counts.elements;
  for (const field of query()) if ((field as HTMLInputElement).value) sensitivityOf(field);
}

function* distinct(elements: Elements): Generator<Element> {
  const seen = new Set<Element>();
  for (const element of elements) {
    if (!seen.has(element)) yield element;
    seen.add(element);
  }
}

export interface EvaluateOptions {
  /** The element of a ref, or nothing if it is gone. */
  elementOfRef(ref: string): Element | undefined;
  shadow?: ShadowAccess;
}

/** With no steps, the result is the document's root element. */
export function evaluate(steps: Step[], options: EvaluateOptions): Element[] {
  learnSecrets();
  try {
    return [...new Evaluation(options.elementOfRef, options.shadow ?? OPEN_SHADOWS).run(steps, document)];
  } catch (error) {
    // Only the browser knows which CSS and XPath are valid.
    if (!(error instanceof DOMException || (error instanceof TypeError && /XPath|'evaluate'/.test(error.message))))
      throw error;
    throw new Refusal(
      'bad_argument',
      `The selector is not valid: ${error.message.replace(/^Failed to execute.*?': /, '')}`,
    );
  }
}

class Evaluation {
  private readonly texts: Texts;

  constructor(
    private readonly elementOfRef: EvaluateOptions['elementOfRef'],
    private readonly shadow: ShadowAccess,
  ) {
    this.texts = new Texts(shadow);
  }

  run(steps: Step[], scope: Scope): Elements {
    let found: Elements | undefined;
    const own = (): Elements => [isElement(scope) ? scope : scope.documentElement].filter(isElement).values();
    for (const step of steps) {
      const narrowed = this.narrow(step, found ?? own(), scope);
      found =
        narrowed ?? (found ? distinct(found.flatMap((each) => this.search(step, each))) : this.search(step, scope));
    }
    return found ?? own();
  }

  /** Applies a step that works on the list as a whole. It returns nothing for a step that searches under each element. */
  private narrow(step: Step, found: Elements, scope: Scope): Elements | undefined {
    switch (step.kind) {
      case 'nth':
        return step.index >= 0
          ? found.drop(step.index).take(1)
          : [[...found].at(step.index)].filter(isElement).values();
      case 'visible':
        return found.filter((element) => hasVisibleBox(element) === step.visible);
      case 'hasText':
      case 'hasNotText': {
        const test = textTest(step.match);
        return found.filter((element) => test(this.texts.textOf(element)) === (step.kind === 'hasText'));
      }
      case 'has':
      case 'hasNot':
        return found.filter((element) => this.run(step.inner, element).some(() => true) === (step.kind === 'has'));
      case 'and': {
        const left = new Set(found);
        return this.run(step.inner, scope).filter((element) => left.has(element));
      }
      case 'or':
        return inDocumentOrder(new Set([...found, ...this.run(step.inner, scope)]), scope, this.shadow).values();
      default:
        return undefined;
    }
  }

  private search(step: Step, scope: Scope): Elements {
    const { shadow, texts } = this;
    switch (step.kind) {
      case 'css':
        return new CssMatcher(scope, shadow, texts).select(step.list);
      case 'role':
        return byRole(step, scope, shadow);
      case 'xpath':
        return nodesByXPath(step.path, scope).filter(isElement).values();
      case 'within':
        return this.run(step.inner, scope);
      case 'ref':
        return [this.elementOfRef(step.ref)]
          .filter(isElement)
          .values()
          .filter((element) => isInside(element, scope));
      case 'text': {
        const test = textTest(step.match);
        return this.selfAndDescendants(scope).filter((element) => texts.matches(element, test, step.extent));
      }
      case 'label': {
        const test = textTest(step.match);
        return descendants(scope, LABELLED, shadow).filter((element) => texts.labelsOf(element).some(test));
      }
      case 'attribute': {
        const test = textTest(step.match, (text) => text);
        return descendants(scope, `[${step.name}]`, shadow).filter((each) =>
          test(maskedAttribute(each, step.name) ?? ''),
        );
      }
      default:
        throw new Refusal('internal', `A ${step.kind} step cannot be evaluated within one document.`);
    }
  }

  private *selfAndDescendants(scope: Scope): Generator<Element> {
    if (isElement(scope)) yield scope;
    yield* descendants(scope, '*', this.shadow);
  }
}
