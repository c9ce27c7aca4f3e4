// Recognises sign-in forms and bot checks, for replies and for search. The word lists are model-written.

import { BUTTONS, closest, isEditable, pageRoot, selfAndAncestors } from './flat-tree';
import { sensitivityOf } from './masking/secrets';
import { queryObserved } from './mutations';
import { nameOf } from './names';
import { plainWords, wordList } from './text/words';
import { isVisible, queryVisible } from './visibility';

const CAPTCHAS =
  'iframe:is([src*=captcha i],[title*=captcha i],[src*="challenges.cloudflare.com"],[src*=arkoselabs]):not([src*="size=invisible"]),' +
  '.g-recaptcha:not(button,[data-size=invisible]),.h-captcha,.cf-turnstile,img[src*=captcha i],input[name*=captcha i]';

const CHALLENGES = ['captcha', 'turnstile', 'challenge'].flatMap((word) => [
  `[id*=${word} i]`,
  `[class*=${word} i]`,
  `iframe[src*=${word} i]`,
]);

export const SIGN_IN =
  wordList(`log in, login, log on, sign in, signin, anmelden, anmeldung, einloggen, connexion, se connecter,
  connectez vous, iniciar sesión, inicia sesión, entrar, accedi, inloggen, logga in, zaloguj*, войти, вход, войдите, 登录, 登入, ログイン, 로그인`);

export const BOT_CHECK =
  wordList(`you are human, you are a human, you re human, you re a human, are you human, not a robot, are you a robot,
  not a bot, unusual traffic, automated queries, automated access, checking your browser, security check, human verification,
  press hold, press and hold, *captcha*, kein roboter, ein mensch sind, pas un robot, êtes humain, no soy un robot, eres humano,
  не робот, 人机验证, 安全验证, ロボットではありません, 로봇이 아닙니다`);

export const MUST_SIGN_IN =
  wordList(`sign in to search, log in to search, sign in to continue, log in to continue, sign in to see, log in to see,
  sign in to view, log in to view, must be logged in, must be signed in, must log in, must sign in, need to log in, need to sign in,
  please log in, please sign in, please login, login required, sign in required, bitte melden sie sich an, veuillez vous connecter,
  请先登录, ログインしてください`);

const LOGIN_STEP =
  wordList(`two factor, two step, 2 step, 2fa, mfa, otp, sso, saml, oauth*, verif*, authenticat*, authoriz*, authoris*, consent, challenge,
  passkey, security key, check your, choose an account, stay signed in`);

const STORES =
  wordList(`save, add, update, apply, create, change, test, install, speichern, hinzufügen, enregistrer, ajouter,
  guardar, añadir, salvar, salva, opslaan, zapisz, сохранить, добавить, 保存, 저장`);

/** The form around a field or, without one, the nearest element that also has a button. */
function groupOf(field: HTMLInputElement): Element {
  return field.form ?? selfAndAncestors(field).find((element) => element.querySelector(BUTTONS)) ?? pageRoot();
}

/** Tells a login from settings that include a password, such as a mail server's, by the buttons and the other fields. */
function isLogin(password: HTMLInputElement): boolean {
  if (password.matches('[autocomplete*=new-password]')) return false;
  const group = groupOf(password);
  const buttons = queryVisible(BUTTONS, group).map((button) => plainWords(nameOf(button)));
  if (buttons.some(SIGN_IN.test)) return true;
  if (buttons.some(STORES.test)) return false;
  const others = queryVisible('input,textarea', group).filter((field) => field !== password && isEditable(field));
  return others.length <= (SIGN_IN.test(plainWords(`${document.title} ${location.pathname}`)) ? 3 : 1);
}

/** What the page asks for that only the user may give. */
export function needsUser(): 'captcha' | 'code' | 'login' | undefined {
  if (queryObserved(CAPTCHAS).some(isVisible)) return 'captcha';
  const empty = queryObserved('input')
    .slice(0, 60)
    .filter((field) => !(field as HTMLInputElement).value && sensitivityOf(field) && isVisible(field));
  if (empty.some((field) => sensitivityOf(field) === 'code')) return 'code';
  const passwords = empty.filter((field) => sensitivityOf(field) === 'password' && field.matches('[type=password]'));
  return passwords.length === 1 && isLogin(passwords[0] as HTMLInputElement) ? 'login' : undefined;
}

/**
 * 'asking' while the page has a field or a widget for the user, filled in or not. 'between' for a step with neither,
 * such as one that asks for the name alone or waits for a phone.
 */
export function loginStage(): 'asking' | 'between' | undefined {
  const asks = (field: Element): boolean =>
    isVisible(field) &&
    (sensitivityOf(field) === 'code' || (sensitivityOf(field) === 'password' && isLogin(field as HTMLInputElement)));
  if (queryObserved(CAPTCHAS).some(isVisible) || queryObserved('input').slice(0, 60).some(asks)) return 'asking';
  const heading = queryVisible('h1')[0]?.textContent.slice(0, 200) ?? '';
  const words = plainWords(`${document.title} ${location.pathname} ${heading}`);
  return [SIGN_IN, LOGIN_STEP, BOT_CHECK].some((list) => list.test(words)) ? 'between' : undefined;
}

/** Looser than the CAPTCHA test above, so it is only for a page or layer that shows little else. */
export function hasChallenge(root?: Element): boolean {
  // The badge of an invisible check asks nothing of the user.
  return queryVisible(CHALLENGES.join(), root).some(
    (widget) => !closest(widget, '[class*=badge],a,li,article') && widget.matches('iframe,div,form,img'),
  );
}
