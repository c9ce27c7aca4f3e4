// What sites call things, in many languages. The lists are model-written, and say nothing of any one site.
import { wordList } from './words';

const SEARCH_ANYWHERE = `suche, suchen, such, *suche, *suchen, suchbegriff*, suchwort*, suchfeld*, suchform*, suchtext*, suchanfrage*,
  *recherch*, cherch*, *buscar*, busca*, *busqueda*, busque, *pesquis*, procur, procurar, procura, *ricerca*, cerca, cercar, cerchi,
  cercando, *zoek*, sök, sök efter, sökord*, sökning*, sökruta, søk*, søg*, haku*, hae, etsi*, leita*, *szuka*, *hled*, *hľad*,
  keres*, caut*, pretra*, traži*, išči, iskanje, iskalnik, ieško*, paieška, meklē*, otsi*, arama*, ara, arayın, kërko*, axtar*,
  bilatu*, chwili*, cuardaigh, cari, pencarian, carian, tìm kiếm, tìm, hanap*, tafuta, *поиск*, искать, ищу, ищете, найти, найди*,
  *poisk*, *пошук*, шука*, знайти, търс*, *претра*, тражи, барај, пребар*, іздеу, хайх, αναζήτ*, ψάξ*, ψάχν*, ძიება, ძებნა, որոն*,
  *חיפוש*, *חפש*, *بحث*, *جستجو*, *تلاش*, खोज*, सर्च, शोध*, খুঁজ*, অনুসন্ধান*, தேட*, వెతక*, శోధ*, ค้นหา, 搜, 查找, 查询, 查詢, 查寻,
  检索, 檢索, 検索, 探す, 探し, さがす, 검색, 찾기`;

/** Words for the act of searching. "Research" must not match. */
const SEARCHING = wordList(`*search*, *srch*, ${SEARCH_ANYWHERE}`);
export const SEARCH = { test: (text: string): boolean => SEARCHING.test(text.replaceAll(' research', ' ')) };

/** Words that suggest a search but have other uses. */
export const FIND =
  wordList(`find, finder, look up, lookup, looking for, explore, discover, jump to, go to file, type to filter,
  finden, finde, trouver, trouvez, encontrar, encuentra, encontre, trova, vind, vinden, hitta, finn, znajdź, najít, bul`);

export const FILTER = wordList('filter*, filtr*, фильтр*, 筛选, 絞り込, 필터');

export const KEYWORD =
  wordList(`*keyword*, key word*, query, queries, *stichwort*, schlagwort*, schlüsselw*, mot clé*, mots clé*,
  palabra clave, palabras clave, palavra chave, parola chiave, parole chiave, trefwoord*, nyckelord, fraza, frazę, ключев*,
  ключов*, запрос, anahtar kelime, từ khóa, kata kunci, 关键, 關鍵, キーワード, 검색어, 키워드`);

/** The names under which search engines take the query. */
export const QUERY_PARAMETER =
  /^ (q|s|k|w|qs|qt|qry|kw|kwd|wd|ntt|nkw|key|keys|word|words|term|terms|text|phrase|what|find|query\w*|\w*keywords?)( \d| all| str\w*| text)? $/;

/** The things that a "what" box asks for. */
export const WHAT =
  wordList(`what, artist*, event*, team*, performer*, product*, item, items, brand*, job, jobs, title, topic*,
  docs, documentation, article*, recipe*, site, website, anything, everything, was, quoi, qué, cosa, wat, что, товар*`);

export const WHERE =
  wordList(`where, near, nearby, location*, loc, city, cities, town, zip*, postcode*, post code, postal*, address,
  region, suburb, geo*, place, store finder, store locator, a store, a dealer, wo, ort, plz, stadt, postleitzahl, standort, où, ville,
  lieu, dónde, ciudad, ubicación, localidad, cidade, onde, cep, dove, città, località, waar, plaats, miasto, где, город*, адрес,
  地点, 城市, 場所, 地域, 지역`);

/** A field's own words that rule it out, unless they also say that it searches. */
export const PERSONAL =
  wordList(`*email*, e mail*, mail, *username*, user name, user, userid, login*, log in, *passw*, pwd, phone*, tel,
  telephone, mobile number, first name, last name, your name, full name, surname, firstname, lastname, fname, lname, *captcha*,
  coupon*, promo, promo code, voucher*, gift card, discount code, card number, iban, order number, order id, tracking, qty, quantity,
  amount, *newsletter*, subscri*, comment*, message*, reply, subject, feedback, chat, courriel, correo, benutzer*, nachricht, kommentar*,
  gutschein*, usuario, comentario*, utilisateur, identifiant, почта, логин, имя, комментари*, телефон, 邮箱, 用户名, 评论, メール,
  コメント, 이메일, 아이디, 댓글`);

/** Identifiers of fields that are never for the user. */
export const HONEYPOT = wordList('honey*, bottest*, nospam, leave blank, leave this, leave empty');

/** Buttons and forms that do something other than search. */
export const COMMITS =
  wordList(`log in, login*, log on, logon, sign in, signin, sign up, signup, sign me up, register*, registration,
  join, create, *subscri*, *newsletter*, send, ask, post, add, upload, comment, reply, publish, save, delete, remove, pay, buy, checkout,
  check out, place order, add to cart, add to basket, donate, book now, confirm, contact, invite, notify, alert, reset password, forgot*,
  anmelden, einloggen, registrieren, abonn*, speichern, kaufen, connexion, se connecter, inscri*, envoyer, enregistrer, iniciar sesión,
  entrar, suscri*, regist*, guardar, accedi, iscriv*, inloggen, aanmelden, zaloguj, zapisz, войти, вход, регистр*, подпис*, отправить,
  сохранить, 登录, 登入, 注册, 订阅, ログイン, 登録, 送信, 로그인, 가입`);

export const GO = wordList('go, submit, ok, enter, los, absenden, ir, vai, valider, gå, вперёд, 提交, 确定');

/** Buttons beside a box that do not submit it. */
export const SECONDARY_BUTTON =
  wordList(`clear*, reset*, close*, cancel*, dismiss, delete, remove, erase, back, voice, mic, microphone, speak,
  camera, by image, by photo, visual search, scan*, advanced, options, settings, filters, help, tips, lucky, history, recent, saved, save,
  category, categories, dropdown, scope, menu, löschen, schließen, zurücksetzen, erweitert*, effacer, fermer, annuler, avancée, borrar,
  limpiar, cerrar, avanzada, limpar, fechar, cancella, chiudi, wissen, sluiten, очистить, закрыть, расширенн*, 清除, 关闭, クリア, 閉じる, 닫기`);

/** The button beside a box that unfolds more ways to narrow the search. */
export const OPTIONS =
  wordList(`option*, advanced, settings, refine, filter*, filtr*, erweitert*, avancé*, opcion*, avanzad*, opções, avançad*, opzioni,
  avanzat*, opties, geavanceerd, opcje, параметры, настройки, расширенн*, фильтр*, 选项, 高级, 筛选, オプション, 詳細, 옵션, 상세`);

export const MAGNIFIER = wordList('magnif*, loupe, lupe, lupa, lens');

export const APPLY =
  wordList(`apply*, update, refine, show results, show, anwenden, übernehmen, appliquer, aplicar, applica, toepassen,
  применить, показать, 应用, 適用, 적용`);

export const CONSENT =
  wordList(`*cookie*, *consent*, privacy, gdpr, cmp, personal data, your data, your choices, terms of use,
  terms of service, your age, years old, 18 or, over 18, datenschutz*, einwillig*, zustimm*, privatsphäre, confidentialité, vie privée,
  privacidad*, riservatezza, consenso, toestemming, prywatnoś*, zgod*, kakor, eväste*, çerez*, куки, конфиденциальн*, согласи*, 隐私,
  隱私, 同意, プライバシー, クッキー, 쿠키, 개인정보`);

export const AGREE =
  wordList(`accept*, agree*, allow*, consent, got it, reject*, decline, i am, akzeptier*, zustimm*, einverstanden,
  ablehnen, refuser, acept*, aceit*, accett*, akkoord, akcept*, zgadzam, godkänn*, hyväksy*, kabul, принять, принимаю, соглас*, 同意,
  接受, 동의`);

export const NOTHING_FOUND =
  wordList(`no result*, no search result*, 0 result*, 0 search result*, zero result*, no match*, 0 match*, no hits, 0 hits,
  nothing found, nothing was found, found nothing, nothing match*, not match any*, didn t match, t find any*, not find any*, t find a match,
  not return any, t return any, 0 found, found 0, keine ergebnis*, keine treffer, keine suchergebnis*, 0 treffer, 0 ergebnis*, nichts gefunden,
  aucun résultat*, 0 résultat*, sin resultado*, no hay resultado*, ningún resultado, no se encontr*, no se han encontrado,
  no hemos encontrado, 0 resultado*, nenhum resultado, sem resultado*, nessun risultato, 0 risultati, geen resulta*, geen zoekresulta*,
  niets gevonden, inga resultat, inga träffar, ingen resultater, ingen treff, ei tuloksia, ei hakutuloksia, brak wyników, nie znaleziono,
  žádné výsledky, nincs találat, niciun rezultat, sonuç bulunamadı, tidak ada hasil, không tìm thấy, ничего не найдено, не найдено,
  нет результатов, не дал результатов, не знайдено, δεν βρέθηκαν, לא נמצאו, لا توجد نتائج, ไม่พบ, 没有找到, 未找到, 找不到, 沒有找到, 无结果,
  没有结果, 見つかりませんでした, 見つかりません, 該当する結果はありません, 결과가 없습니다, t find query, not find query, t find what,
  unable to find, no products, there are no items, trouvé aucun*, aucun produit, aucun article, keine produkte, ningún producto, 暂无, 没有相关,
  no luck, nichts finden, ne correspond, rien trouvé, não encontr*, no encontramos, non abbiamo trovato, nic nie znal*, nenalez*, nenašli,
  ничего не нашл*, нічого не знайш*, لم يتم العثور, لم نجد, نتیجه ای یافت نشد, कोई परिणाम नहीं, tidak ditemukan, không có kết quả, ありませんでした`);

/** The start of a line that says that there is none of something. */
export const DENIAL =
  /^ (no|nothing|there (are|is) no|keine?|aucune?|ningun\S*|nessun\S*|nenhum\S*|geen|inga|brak|нет) \D/;

/** A count of nothing, as the whole of a line: "cello (0)", "0 products", "Showing 0 of 0". */
export const ZERO_COUNT =
  /^ (query 0|(\S+ ){0,2}0 of 0( \S+)?|(query )?0 (produ[ck]t\S*|produits?|prodott\S|artikel|articles?|events?|jobs?)( \S+ query)?) $/;

/** The site has searched for another spelling. */
export const CORRECTED =
  wordList(`showing results for, results for query instead, searched for query instead, we searched for, stattdessen, à la place,
  mostrando resultados, en su lugar, показаны результаты`);

export const DID_YOU_MEAN = wordList(
  'did you mean, meinten sie, vouliez vous dire, quisiste decir, forse cercavi, bedoelde, имели в виду, もしかして',
);

const EARLIER_SEARCHES = `recent search*, recently searched, search history, your searches, letzte suche*, suchverlauf, recherches récentes,
  búsquedas recientes, ricerche recenti, история поиска, 搜索历史, 検索履歴, 최근 검색`;

/** Headings of lists that a site shows whatever the query. */
export const OTHER_LIST =
  wordList(`${EARLIER_SEARCHES}, recently viewed, also like, might like, may like, also bought, also viewed, recommend*, popular*,
  trending, bestsell*, best sell*, related, be interested, zuletzt angesehen, beliebt*, empfehl*, interessieren, populair*, vus récemment,
  aimerez, meilleures ventes, recomend*, más vendidos, interesar, consigliat*, più venduti, aanbevolen, polecan*, популярн*, рекоменд*,
  вы смотрели, 推荐, 猜你喜欢, おすすめ, 最近見た, 추천`);

/** "No events found", "0 products match", "Keine Artikel gefunden". */
export const NO_THINGS_FOUND =
  / (no|0|keine|aucune?|nessuna?|geen) (\S+ ){1,3}(found|match\S*|gefunden|trouve\S*|trovat\S*|gevonden) /;

export const RESULTS =
  wordList(`result*, matches, hits, found, *ergebnis*, treffer, gefunden, risultat*, trovat*, encontrad*, *resultaten,
  träffar, tulokset, tulosta, wynik*, výsledk*, találat*, rezultat*, sonuç*, hasil, kết quả, результат*, найден*, резултат*, αποτελέσμ*,
  תוצאות, *نتائج*, ผลการค้นหา, 结果, 結果, 결과`);

/** Lines that mention results or the query without being a response. */
export const PROMPT =
  wordList(`press enter, hit enter, press return, at least, too short, minimum of, please enter, please type,
  start typing, keep typing, will appear, mindestens, au moins, al menos, ${EARLIER_SEARCHES}`);

export const FAILURE =
  wordList(`went wrong, an error, error occurred, server error, network error, search failed, search error, failed to,
  could not load, t load, not be loaded, unable to load, unable to complete, not complete your, nicht geladen, impossible de charger,
  search unavailable, search is unavailable, is currently unavailable, temporarily unavailable, service unavailable,
  page not found, 404 not found, bad gateway, try again later, too many requests, fehler aufgetreten, erreur est survenue, ha ocurrido un error, произошла ошибка,
  出错, エラーが発生, try again in, please try later, cannot use search, search is disabled, between searches, rate limit*, under maintenance,
  too short, must be at least, must contain at least, must have at least, zu kurz, später erneut, trop court*, réessayer plus tard,
  demasiado cort*, слишком коротк*, попробуйте позже`);

export const LOADING =
  wordList(`loading, searching, please wait, preparing search, fetching, one moment, lädt, wird geladen, suche läuft,
  chargement, recherche en cours, cargando, buscando, carregando, caricamento, laden, laddar, ładowanie, загрузка, 加载中, 搜索中,
  読み込み中, 検索中, 로딩, 검색 중`);

export const NEXT =
  wordList(`next, older, load more, show more results, more results, weiter, nächste*, suivant*, siguiente*, próxim*,
  seguinte, successiv*, avanti, volgende, nästa, neste, næste, seuraava, następn*, další, következő, sonraki, следующ*, далее, вперёд,
  наступна, 下一, 次へ, 次の, 다음`);

/** These lead on only where they follow the results. Elsewhere they unfold a text or a facet. */
export const MORE =
  wordList(`show more, see more, view more, mehr laden, mehr anzeigen, weitere, voir plus, afficher plus, charger plus, ver más, cargar más,
  mostrar más, ver mais, carregar mais, mostra altr*, carica altr*, meer laden, toon meer, visa fler, vis flere, pokaż więcej, daha fazla,
  показать ещё, загрузить ещё, показати ще, عرض المزيد, 加载更多, もっと見る, 더보기`);
