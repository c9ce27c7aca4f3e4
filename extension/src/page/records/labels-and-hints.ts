// What sites call the parts of a list, in many languages. The lists are model-written, and say nothing of any one site.
import { plainWords, wordList } from '../dom/text/words';

/** A test for a text that is one of the entries, and nothing more. */
function labelList(entries: string): (text: string) => boolean {
  let labels: Set<string> | undefined;
  return (text) => {
    labels ??= new Set(entries.split(',').map(plainWords));
    return text.length < 40 && labels.has(plainWords(text));
  };
}

export const saysSponsored =
  labelList(`ad, ads, advert, advertisement, sponsored, sponsored ad, sponsored result, sponsored results, sponsored link,
  sponsored links, sponsored listing, sponsored products, promoted, paid placement, anzeige, anzeigen, gesponsert, werbung,
  sponsorisé, publicité, annonce sponsorisée, patrocinado, publicidad, promocionado, sponsorizzato, gesponsord, advertentie, sponsrad,
  sponset, sponsorowane, reklama, sponsorlu, reklam, iklan, bersponsor, quảng cáo, được tài trợ, реклама, ממומן, إعلان, प्रायोजित,
  โฆษณา, 广告, 廣告, 推广, 商业推广, 赞助, 贊助, 広告, スポンサー, 광고, 스폰서`);

export const saysBadge =
  labelList(`new, new listing, hot, top, sale, featured, pinned, sticky, official, verified, best seller, bestseller,
  free, beta, deprecated, public, neu, nouveau, nuevo, novo, nuovo, nieuw, новинка, 新品, 官方, 官网, 置顶, 自营, 新着, 공식, 공지, 새 글`);

/** The heading of a column that holds the titles. */
export const namesTitle =
  labelList(`title, subject, name, topic, headline, summary, product, event, titel, betreff, thema, titre, objet, sujet, nom, título,
  asunto, assunto, nombre, nome, titolo, oggetto, onderwerp, naam, tytuł, temat, nazwa, название, тема, заголовок, 标题, 標題, 名称, 主题,
  タイトル, 件名, 제목, 이름`);

/** The heading of a column that holds people. */
export const PERSON = wordList(
  'author*, from, sender, assignee, owner, user*, by, last post, autor*, auteur, von, absender, автор*, 作者, 작성자, 글쓴이',
);

/** What else a control may turn to, besides the next page of a list. */
export const OTHER_TURNS =
  wordList(`slide, image, photo, picture, video, track, month, week, day, year, topic, chapter, lesson, article, step, question, unread,
  last, end, prev, previous, kapitel, letzte*, chapitre, dernière, capítulo, últim*, последн*, 末页, 尾页, 下一篇, 下一章, 最後, 마지막`);

/** The following patterns test the words in an element's id and classes. */
export const RESULT_HINTS = / (results?|hits?|serp|listings?|searchresults?) /;
export const ITEM_HINTS = / (result|hit|product|item|event|card|listing|entry|topic|thread|post|row)s? /;
export const ASIDE_HINTS =
  / (facets?|filters?|refine\w*|pagination|pager|paging|breadcrumbs?|\w*menus?|nav|navbar|navigation|subnav|topnav|gnb|lnb|dropdown|flyout|toolbar|side ?bar|aside|rail|footer|masthead|related|recommend\w*|trending|popular|toc|cookies?|consent) /;
export const CAROUSEL_HINTS = / (carousel|slider|slides|slideshow|swiper|slick) /;
export const PLACEHOLDER_HINTS = / (skeleton|placeholder|shimmer) /;
export const SPONSORED_HINTS = / (ads?|advert\w*|sponsor\w*|promoted) /;
export const TITLE_HINTS = / (\w*title|tit|headline|heading|subject|(product|item|file|repo|package|event) ?name) /;
export const BYLINE_HINTS =
  / (sub ?title|author|user|username|byline|avatar|owner|seller|shop|store|brand|source|site|channel|category|categories|kicker|tags?|meta|breadcrumbs?|url|cite|rating|reviews?|comments?|price|date|time) /;
export const SUMMARY_HINTS = / (snippet|desc|description|dsc|summary|excerpt|abstract|teaser|context|preview) /;
export const BADGE_HINTS = / (badges?|label|pill|chip|flair|tag|icon|ico|count|counter|new|prefix|rank) /;
export const ACTION_HINTS = / (actions?|btn|button|buttons) /;
/** Text that style sheets keep for screen readers. */
export const UNSEEN_HINTS = / (sr only|visually ?hidden|screen ?reader\w*|offscreen|clipped|blind|a 11 ?y|assistive) /;
export const HIGHLIGHT_HINTS = / (highlight\w*|hl|hilite|match\w*|keywords?|mark|term|searchword) /;
export const NEXT_HINTS = / (next(page)?|forward|(chevron|angle|arrow|caret) right) /;
export const PAGER_HINTS = / (prev\w*|first|last|left|back|size|refresh|reload) /;
