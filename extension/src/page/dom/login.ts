import { isVisible } from './flat-tree';
import { queryObserved } from './mutations';
import { sensitivityOf } from './secrets';

const CAPTCHAS =
  'iframe:is([src*=captcha i],[title*=captcha i],[src*="challenges.cloudflare.com"],[src*=arkoselabs]):not([src*="size=invisible"]),' +
  '.g-recaptcha:not(button,[data-size=invisible]),.h-captcha,.cf-turnstile,img[src*=captcha i],input[name*=captcha i]';

/** What the page asks for that only the user may give. */
export function needsUser(): 'captcha' | 'code' | 'login' | undefined {
  if (queryObserved(CAPTCHAS).some(isVisible)) return 'captcha';
  const empty = queryObserved('input')
    .slice(0, 60)
    .filter((field) => !(field as HTMLInputElement).value && sensitivityOf(field) && isVisible(field));
  if (empty.some((field) => sensitivityOf(field) === 'code')) return 'code';
  const passwords = empty.filter((field) => sensitivityOf(field) === 'password' && field.matches('[type=password]'));
  return passwords.length === 1 && !passwords[0]?.matches('[autocomplete*=new-password]') ? 'login' : undefined;
}
