// Secrets are masked here, in the page, so that they never cross the wire.
import { Mask } from '../../../shared/protocol';
import { isPlainWord, type MaskingNotice, SecretStore } from '../../../shared/secrets';
import { drawnText, editableCode, surfaceOf } from '../drawn-editors';
import { collapseSpace, isField, labelsOf, renderedText } from '../flat-tree';
import { cardNumbersIn } from './card-numbers';
import { captionOf, splitBoxesOf } from './split-boxes';

export type Sensitivity = 'password' | 'card' | 'code' | 'private';

const BY_WORDS: [Sensitivity, RegExp][] = [
  [
    'password',
    /\b(pass ?(word|wd|phrase|code)|pwd|pin(?! ?code)|secret|api ?key|(access|auth|api) token|private key)\b|passwort|kennwort|mot de passe|contraseña|\bsenha\b|wachtwoord|hasło|пароль|パスワード|密码|密碼|비밀번호/i,
  ],
  [
    'card',
    /\b(cc ?(number|num|no|csc)|(credit |debit )?card ?(number|num|no)|credit ?card$|cvv2?|cvc2?|csc|security code)\b|kartennummer|num[ée]ro de (la )?carte|número de (la )?tarjeta|número do cartão|номер карты|カード番号|卡号|카드 ?번호/i,
  ],
  [
    'code',
    /\b(one ?time ?(code|pass)|t?otp|2fa|mfa|two factor|(verification|auth|authentication|authenticator|sms|recovery|backup|login|digit) ?code)|(bestätigungs|einmal|sicherheits)code|code de vérification|código de verifica|код подтверждения|認証コード|確認コード|验证码|인증 ?번호/i,
  ],
];

// A field stays sensitive after a "show password" button has changed its type.
const sensitiveFields = new WeakMap<Element, Sensitivity>();
/** Only these fields are masked, and not their values elsewhere: a user's name is in half of a site's addresses. */
const typedByUser = new WeakSet<Element>();
/** The values of this document's sensitive fields. */
export const secrets = new SecretStore(256);
/** The page script's connections to the worker. */
const maskingListeners = new Set<(notice: MaskingNotice) => void>();
const announced = new Set<string>();
/** The boxes that together hold one code or card number. */
const boxGroups = new WeakMap<Element, HTMLInputElement[]>();

/** In one-character boxes, "code" alone means a one-time code, unless it is one of these. */
const OTHER_CODES = /\b(post|postal|zip|area|promo|promotion|discount|coupon|voucher|sort|product|tracking) ?code/i;

/** Judges a row of boxes as one field: by their caption, by any box's own markup, or else by their shape. */
function classifyBoxes(boxes: HTMLInputElement[]): Sensitivity | undefined {
  const caption = captionOf(boxes);
  const own = boxes.map(classify).find(Boolean);
  const named = own ?? BY_WORDS.find(([, words]) => words.test(caption))?.[0];
  const sizes = boxes.map((box) => (box.maxLength > 0 ? box.maxLength : box.value.length));
  const digits = boxes.map((box) => box.value).join('');
  if (sizes.some((size) => size > 1)) {
    const isCard = boxes.length > 2 && boxes.every((box) => box.maxLength < 0 || box.maxLength > 2);
    if (isCard && (named === 'card' || cardNumbersIn(digits, caption).length > 0)) return 'card';
    return sizes.every((size) => size === sizes[0]) ? named : undefined;
  }
  if (named || OTHER_CODES.test(caption) || boxes.length < 4 || boxes.length > 8) return named;
  const isNumeric = boxes.every((box) => box.matches('[inputmode=numeric],[type=tel],[type=number]'));
  return /\bcode\b|código|codice|код|コード/i.test(caption) || (isNumeric && boxes.length === 6) ? 'code' : undefined;
}

function classifyAsBox(field: Element): Sensitivity | undefined {
  const boxes = splitBoxesOf(field);
  const kind = boxes && classifyBoxes(boxes);
  if (!kind) return undefined;
  for (const box of boxes) {
    sensitiveFields.set(box, kind);
    boxGroups.set(box, boxes);
  }
  return kind;
}

function classify(field: HTMLInputElement | HTMLTextAreaElement): Sensitivity | undefined {
  if (!/^(text|textarea|password|tel|number|hidden)$/.test(field.type)) return undefined;
  const autocomplete = field.getAttribute('autocomplete')?.toLowerCase() ?? '';
  if (/cc-(number|csc)/.test(autocomplete)) return 'card';
  if (autocomplete.includes('one-time-code')) return 'code';
  if (field.type === 'password' || autocomplete.includes('password')) return 'password';
  const phrases = ['name', 'id', 'aria-label', 'placeholder']
    .map((name) => field.getAttribute(name) ?? '')
    .concat(labelsOf(field).map((label) => label.textContent.trim()))
    .filter((phrase) => phrase.length < 60 && !/search|hint|question/i.test(phrase))
    .map((phrase) => phrase.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_\-.[\]]+/g, ' '));
  const byWords = BY_WORDS.find(([, words]) => phrases.some((phrase) => words.test(phrase)));
  if (byWords) return byWords[0];
  const dots = getComputedStyle(field).getPropertyValue('-webkit-text-security');
  return dots && dots !== 'none' ? 'password' : undefined;
}

/** True for words that name a password, a key, a card's number or a code. */
export function namesSecret(words: string): boolean {
  return /\btoken\b/i.test(words) || BY_WORDS.some(([, pattern]) => pattern.test(words));
}

export function sensitivityOf(element: Element): Sensitivity | undefined {
  const otherwise = typedByUser.has(element) ? 'private' : undefined;
  if (!isField(element)) return sensitiveFields.get(element) ?? otherwise;
  const kind = sensitiveFields.get(element) ?? classifyAsBox(element) ?? classify(element);
  if (kind) markSensitive(element, kind);
  return kind ?? otherwise;
}

/** For a field that the user typed into during a handover. */
export function markTypedByUser(element: Element): void {
  typedByUser.add(element);
}

export function markSensitive(element: Element, kind: Sensitivity): void {
  sensitiveFields.set(element, kind);
  if (!isField(element)) return;
  const parts = (boxGroups.get(element) ?? [element]).map((box) => box.value);
  if (parts.every(Boolean)) learnSecret(parts.join(''), element);
}

/** Masks a field's value from now on, here and, through the worker, in logs and on later pages. */
export function learnSecret(value: string, field: Element): void {
  if (!isPlainWord(value)) secrets.add(value);
  announceSecret(value, field.matches('[type=password]'));
}

/** Like learnSecret, for a code in the page's text. One that has only letters is no ordinary word. */
export function learnCode(code: string): void {
  secrets.add(code);
  announceSecret(code, false);
}

function announceSecret(value: string, isPassword: boolean): void {
  if (value.length < 4 || announced.has(value) || maskingListeners.size === 0) return;
  announced.add(value);
  const address = [...location.ancestorOrigins].at(-1) ?? location.origin;
  announce({ secret: { value, address, isPassword } });
}

export function announce(notice: MaskingNotice): void {
  for (const listener of maskingListeners) listener(notice);
}

/** A new connection may be to a restarted worker, which has to be told everything again. */
export function listenForMasking(listener: (notice: MaskingNotice) => void): () => void {
  announced.clear();
  maskingListeners.add(listener);
  return () => maskingListeners.delete(listener);
}

/** Learns the page's passwords before any text is read, so that an echo above the field is masked too. */
export function learnPasswords(query: (selector: string) => Element[]): void {
  for (const field of query('input:is([type=password],[autocomplete],[maxlength]):not([type=hidden])')) {
    if (field.matches('[type=password]') || (field as HTMLInputElement).value) sensitivityOf(field);
  }
}

let learnFromText: (() => void) | undefined;

/** Runs `learn` before any text is masked, since a secret may appear in the middle of a call. */
export function learnBeforeMasking(learn: () => void): void {
  learnFromText = learn;
}

/** Hides the page's secrets wherever it repeats them. */
export function mask(text: string): string {
  learnFromText?.();
  return secrets.mask(text);
}

/** Page text as one line that is safe to send: masked before it is cut, and valid Unicode. */
export function safeLine(text: string, limit = 200): string {
  const line = collapseSpace(mask(text));
  if (line.length <= limit) return line.toWellFormed();
  return `${line.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…`.toWellFormed();
}

/** What a field or an editor holds, unmasked. It must not leave the page. */
export function rawValueOf(element: Element): string {
  if (surfaceOf(element)) return drawnText(element);
  if (isField(element)) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((o) => o.label).join(', ');
  return element.getAttribute('aria-valuenow') ?? editableCode(element) ?? renderedText(element).replace(/\n+$/, '');
}

/** What a field or an editor holds, as the model may see it. */
export function shownValueOf(element: Element): string {
  const value = rawValueOf(element);
  return sensitivityOf(element) && value ? Mask : mask(value);
}
