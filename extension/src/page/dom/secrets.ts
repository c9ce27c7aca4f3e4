// Secrets are masked here, in the page, so that they never cross the wire.
import { Mask } from '../../shared/protocol';
import { SecretStore } from '../../shared/secrets';
import { collapseSpace, isField, labelsOf, renderedText } from './flat-tree';

export type Sensitivity = 'password' | 'card' | 'code';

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
/** The values of this document's sensitive fields. */
export const secrets = new SecretStore(64);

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
  if (!isField(element)) return sensitiveFields.get(element);
  const kind = sensitiveFields.get(element) ?? classify(element);
  if (kind) markSensitive(element, kind);
  return kind;
}

export function markSensitive(element: Element, kind: Sensitivity): void {
  sensitiveFields.set(element, kind);
  if (isField(element)) secrets.add(element.value);
}

/** Learns the page's passwords before any text is read, so that an echo above the field is masked too. */
export function learnPasswords(query: (selector: string) => Element[]): void {
  for (const field of query('input:is([type=password],[autocomplete]):not([type=hidden])')) {
    if (field.matches('[type=password]') || (field as HTMLInputElement).value) sensitivityOf(field);
  }
}

/** Hides the values of sensitive fields wherever the page repeats them. */
export function mask(text: string): string {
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
  if (isField(element)) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((o) => o.label).join(', ');
  return element.getAttribute('aria-valuenow') ?? renderedText(element).replace(/\n+$/, '');
}

/** What a field or an editor holds, as the model may see it. */
export function shownValueOf(element: Element): string {
  const value = rawValueOf(element);
  return sensitivityOf(element) && value ? Mask : mask(value);
}
