// Generated from protocol/*.go by `make generate`. The Go types carry the documentation.

export const AskApproval = 'approval';
export const AskHandover = 'handover';
export const AWhileSeconds = 600;
export const NoticeChallenge = 'challenge';
export const NoticeProof = 'proof';
export const NoticeDebuggerForbidden = 'debuggerForbidden';
export const NoticeTwin = 'twin';
export const KeyFromCode = 'code';
export const ReadCount = 'count';
export const ReadInnerText = 'innerText';
export const ReadTextContent = 'textContent';
export const ReadInnerHTML = 'innerHTML';
export const ReadInputValue = 'inputValue';
export const ReadAttribute = 'attribute';
export const ReadBoundingBox = 'boundingBox';
export const ReadVisible = 'visible';
export const ReadEnabled = 'enabled';
export const ReadEditable = 'editable';
export const ReadChecked = 'checked';
export const ReadRef = 'ref';
export const ReadContent = 'content';
export const ReadTitle = 'title';
export const ReadSelected = 'selected';
export const ReadFrame = 'frame';
export const ReadNearest = 'nearest';
export const ApprovalPending = 'pending';
export const ApprovalApproved = 'approved';
export const ApprovalDenied = 'denied';
export const ApprovalExpired = 'expired';
export const ApprovalDryRun = 'dry_run';
export const Mask = '••••';
export const BrowserSchemes = 'http https file blob data about javascript chrome chrome-extension';
export const SnapshotChars = 12000;
export const FieldOn = 'on';
export const FieldOff = 'off';
export const NoticePanel = 'panel';
export const NoticeCommand = 'command';
export const NoticeObeyed = 'obeyed';
export const PanelCaller = 'panel-';
export const JobScript = 'script';
export const JobCollection = 'collection';
export const JobRoutine = 'routine';
export const JobTask = 'task';
export const HealthOK = 'ok';
export const HealthNote = 'note';
export const HealthBroken = 'broken';
export const MethodRecord = 'record';
export const NoticeRecorded = 'recorded';
export const MaskedValue = '[masked]';
export const UncomparedOutOfView = 'out_of_view';
export const UncomparedCanvas = 'canvas';
export const UncomparedFrames = 'frames';
export const UncomparedEarlierPage = 'earlier_page';
export const WorkRequest = 'request';
export const WorkLoad = 'load';
export const WorkScript = 'script';
export const WorkTimers = 'timers';
export const WorkLongTimer = 'long_timer';
export const MethodTab = 'tab';
export const MethodTabs = 'tabs';
export const MethodClose = 'close';
export const MethodShow = 'show';
export const MethodNavigate = 'navigate';
export const MethodSnapshot = 'snapshot';
export const MethodFind = 'find';
export const MethodResolve = 'resolve';
export const MethodAct = 'act';
export const MethodWait = 'wait';
export const MethodQuery = 'query';
export const MethodLocate = 'locate';
export const MethodView = 'view';
export const MethodScreenshot = 'screenshot';
export const MethodPDF = 'pdf';
export const MethodEmulate = 'emulate';
export const MethodConsole = 'console';
export const MethodRequests = 'requests';
export const MethodRequest = 'request';
export const NoticeHello = 'hello';
export const NoticeWelcome = 'welcome';
export const NoticeAlive = 'alive';
export const NoticeCancel = 'cancel';
export const NoticeRelease = 'release';
export const NoticeCancelled = 'cancelled';
export const NoticeEvent = 'event';
export const NoticeOtherNumbers = 'otherNumbers';
export const ActClick = 'click';
export const ActType = 'type';
export const ActKey = 'key';
export const ActSelect = 'select';
export const ActHover = 'hover';
export const ActDrag = 'drag';
export const ActDrop = 'drop';
export const ActUpload = 'upload';
export const ActScroll = 'scroll';
export const ActDialog = 'dialog';
export const ActEvaluate = 'evaluate';
export const ActMouse = 'mouse';
export const ActFocus = 'focus';
export const ActPageTool = 'page_tool';
export const ActObserve = 'observe';
export const PhaseDown = 'down';
export const PhaseUp = 'up';
export const PhaseMove = 'move';
export const PhaseWheel = 'wheel';
export const PhaseSelect = 'select';
export const PhaseBlur = 'blur';
export const SearchBySelector = 'selector';
export const SearchByBox = 'box';
export const SearchByOpener = 'opener';
export const SearchByAddress = 'declared_url';
export const SearchByPage = 'search_page';
export const SearchByShortcut = 'shortcut';
export const WallConsent = 'consent';
export const WallLogin = 'login';
export const WallBot = 'bot';
export const WallDialog = 'dialog';
export const FilterChoose = 'choose';
export const FilterCheck = 'check';
export const FilterUncheck = 'uncheck';
export const FilterType = 'type';
export const FilterClick = 'click';
export const FilterKeep = 'keep';
export const MaxHistoryRows = 1000;
export const Version = 1;
export const MaxMessageBytes = 48 << 20;
export const NativeHost = 'dev.pillion.host';
export const CodeBadArgument = 'bad_argument';
export const CodeNoBrowser = 'no_browser';
export const CodeNoTab = 'no_tab';
export const CodeNotFound = 'not_found';
export const CodeAmbiguous = 'ambiguous';
export const CodeGone = 'gone';
export const CodeChanged = 'changed';
export const CodeHidden = 'hidden';
export const CodeCovered = 'covered';
export const CodeDisabled = 'disabled';
export const CodeNotReached = 'not_reached';
export const CodeDialogOpen = 'dialog_open';
export const CodeLoadFailed = 'load_failed';
export const CodeUnreadable = 'unreadable';
export const CodeRefused = 'refused';
export const CodePaused = 'paused';
export const CodeHeld = 'held';
export const CodeTimeout = 'timeout';
export const CodeUnknown = 'outcome_unknown';
export const CodeScript = 'script';
export const CodeRunning = 'running';
export const CodeInternal = 'internal';
export const NoticeWrite = 'write';
export const NoticeVerdict = 'verdict';
export const NoticeWritesGone = 'writes_gone';
export const MethodSendHeld = 'send_held';
export const UnparkedHeader = 'x-pillion-unparked';
export const CauseInput = 'input';
export const CauseLate = 'late';
export const CausePage = 'page';
export const FateSend = 'send';
export const FateHold = 'hold';
export const FateDrop = 'drop';

export interface Approval {
  id: string;
  kind: string;
  action: string;
  reason?: string;
  detail?: string;
  evidence?: string[];
  details?: ApprovalDetail[];
  request?: ApprovalRequest;
  url: string;
  client: string;
  caller: string;
  handoverTab?: number;
  screenshot: string;
  always?: string;
  allows?: string;
  expires: string;
}

export interface ApprovalDetail {
  label: string;
  value: string;
}

export interface ApprovalRequest {
  method: string;
  url: string;
}

export interface Answer {
  id: string;
  approve: boolean;
  always?: boolean;
  forSeconds?: number;
  by: string;
}

export interface Grant {
  id: string;
  kind: string;
  site: string;
  allows: string;
  by: string;
  created: string;
  expires?: string;
  caller?: string;
  routine?: string;
  routineHash?: string;
}

export interface Browser {
  id: string;
  name: string;
  browser: string;
  build: string;
  debuggerForbidden?: string;
}

export interface Challenge {
  nonce: string;
  proof: string;
}

export interface HostRequest {
  start: boolean;
}

export interface LabelledValue {
  name: string;
  value: string;
}

export type LabelledValues = LabelledValue[];

export interface ListRequest {
  scope?: string;
  max: number;
  collection?: string;
  like?: ListKind;
}

export interface ListKind {
  selector: string;
  headings?: string[];
}

export interface ListPart {
  kind?: ListKind;
  score?: number;
  rows: ListRow[];
  unread?: boolean;
  total?: number;
  totalIsStated?: boolean;
  missingColumns?: number;
  scroll?: ListScroll;
  pager: ListPager;
  loading?: boolean;
  empty?: boolean;
  wall?: Wall;
}

export interface ListRow {
  cells?: LabelledValues;
  record?: Record;
  key?: string;
}

export interface ListScroll {
  ref: string;
  undrawnAbove?: boolean;
  undrawnBelow?: boolean;
  ahead: number;
  behind?: number;
  atEnd?: boolean;
}

export interface ListPager {
  next?: Element;
  isLast?: boolean;
  hasLater?: boolean;
  hasEarlier?: boolean;
}

export interface PartialTable {
  drawn: number;
  total: number;
}

export type LocatorRead = 'count' | 'innerText' | 'textContent' | 'innerHTML' | 'inputValue' | 'attribute' | 'boundingBox' | 'visible' | 'enabled' | 'editable' | 'checked' | 'ref' | 'content' | 'title' | 'selected' | 'frame' | 'nearest';

export interface LocatorRequest {
  locator: string;
  read: LocatorRead;
  name?: string;
  all?: boolean;
}

export interface LocatorAnswer {
  count: number;
  values?: unknown[];
  nearest?: Element[];
}

export interface Outcome extends Search {
  success: boolean;
  url: string;
  title?: string;
  tab?: number;
  warnings: string[];
  errors: string[];
  code?: Code;
  approval?: ApprovalState;
  element?: Element;
  destination?: Element;
  point?: Point;
  focused?: Element;
  submitted?: boolean;
  value?: string;
  sensitive?: boolean;
  unverified?: boolean;
  replaced?: string;
  selected?: string;
  dragged?: Dragged;
  navigated?: boolean;
  status?: number;
  snapshot?: string;
  changes?: string[];
  lateChanges?: string[];
  suggestions?: Element[];
  scrolled?: Scroll;
  newTabs?: Tab[];
  returnedTo?: Tab;
  closed?: boolean;
  dialog?: Dialog;
  downloads?: Download[];
  fileChooser?: boolean;
  pdf?: string;
  copied?: string;
  file?: string;
  sent?: SentRequest[];
  invalid?: InvalidField[];
  pageErrors?: string[];
  failedRequests?: Request[];
  busy?: string[];
  needsUser?: string;
  data?: unknown;
  complete?: boolean;
  count?: number;
  steps?: Outcome[];
  pageTools?: PageTool[];
  message?: string;
  tool?: string;
  line?: number;
  arguments?: { [key: string]: unknown };
  script?: string;
  logs?: string[];
}

export interface Scroll {
  x: number;
  y: number;
  maxX: number;
  maxY: number;
  moved: boolean;
}

export interface Dragged {
  moved: boolean;
  gone?: boolean;
  point?: Point;
  position?: number;
  of?: number;
  heading?: string;
  added?: Element;
}

export interface Download {
  path?: string;
  name: string;
  size: number;
  mime?: string;
  state: string;
}

export interface InvalidField extends Element {
  message: string;
}

export type ApprovalStatus = 'pending' | 'approved' | 'denied' | 'expired' | 'dry_run';

export interface ApprovalState {
  id?: string;
  status: ApprovalStatus;
  action: string;
}

export interface Node {
  role: string;
  name?: string;
  ref?: string;
  states?: string[];
  text?: string;
  url?: string;
  children?: Node[];
  more?: number;
}

export interface Change {
  added?: boolean;
  node: Node;
}

export interface Point {
  x: number;
  y: number;
}

export interface Element {
  role: string;
  name?: string;
  ref?: string;
  context?: string;
  locator?: string;
  frameOrigin?: string;
}

export interface Facts extends Element {
  url: string;
  title?: string;
  document: string;
  tag: string;
  type?: string;
  labels?: string[];
  hints?: string;
  href?: string;
  method?: string;
  opens?: string;
  group?: string;
  dialog?: string;
  heading?: string;
  notice?: string;
  editable?: boolean;
  multiline?: boolean;
  isCode?: boolean;
  sensitive?: string;
  checked?: boolean;
  chosen?: string[];
  submits?: boolean;
  form?: Form;
  changed?: ChangedField[];
  asField?: ChangedField;
  unmasked?: Facts;
  setsOff?: Facts[];
  revealed?: boolean;
  amounts?: string[];
  hasSocket?: boolean;
  obscured?: boolean;
  digest: string;
}

export interface Form {
  implied?: boolean;
  action?: string;
  method?: string;
  search?: boolean;
  buttons?: string[];
  fields?: Field[];
}

export interface Field {
  name?: string;
  type: string;
  autocomplete?: string;
  sensitive?: string;
  filled?: boolean;
  isCode?: boolean;
  changed?: boolean;
  label?: string;
  value?: string;
  chosen?: string;
}

export interface ChangedField {
  ref?: string;
  label?: string;
  name?: string;
  section?: string;
  type: string;
  from?: string;
  to?: string;
  sensitive?: string;
  inForm?: boolean;
}

export interface Tab {
  id: number;
  url: string;
  title?: string;
  owned?: boolean;
  current?: boolean;
  inFront?: boolean;
  dialog?: Dialog;
}

export interface Dialog {
  type: string;
  message: string;
  defaultPrompt?: string;
  id?: string;
}

export interface PageTool {
  name: string;
  description?: string;
  schema?: string;
  consequential?: boolean;
}

export interface Panel {
  revision?: string;
  version: string;
  paused: boolean;
  working: boolean;
  browsers: Browser[];
  clients: PanelClient[];
  approvals: Approval[];
  actions: PanelAction[];
  problems: Finding[];
  pausedByCancel?: boolean;
  jobs?: PanelJob[];
  recording?: Recording;
  profile?: string;
  ask?: string[];
}

export interface PanelClient {
  id: string;
  name: string;
  elsewhere?: boolean;
  stopped?: boolean;
  working?: boolean;
}

export interface PanelAction {
  id: string;
  time: string;
  client: string;
  caller: string;
  text: string;
  site?: string;
  entered?: ApprovalDetail[];
  sent?: SentRequest[];
  code?: Code;
  approval?: ApprovalStatus;
}

export type JobKind = 'script' | 'collection' | 'routine' | 'task';

export interface PanelJob {
  id: string;
  kind: JobKind;
  owner: string;
  caller: string;
  title?: string;
  done: number;
  ended?: boolean;
  headline?: string;
  result?: string;
  failed?: boolean;
}

export interface PanelRoutine {
  name: string;
  description?: string;
  parameters?: { [key: string]: { [key: string]: unknown } };
  problem?: string;
}

export type Health = 'ok' | 'note' | 'broken';

export interface Finding {
  check: string;
  health: Health;
  message: string;
  fix?: string;
}

export interface Command {
  id?: number;
  answer?: Answer;
  pause?: boolean;
  rename?: string;
  record?: string;
  tab?: number;
  watch?: boolean;
  watchSteps?: boolean;
  stop?: string;
  goOn?: string;
  tookBack?: string;
  listRoutines?: boolean;
  runRoutine?: RoutineOrder;
  startTask?: TaskOrder;
  picture?: string;
  settings?: SettingsCommand;
}

export interface RoutineOrder {
  name: string;
  arguments: { [key: string]: unknown };
}

export interface TaskOrder {
  goal: string;
  url?: string;
}

export interface Obeyed {
  id: number;
  error?: string;
  picture?: string;
  routines?: PanelRoutine[];
  settings?: SettingsReply;
  needsModel?: boolean;
}

export type NoArgs = { [key: string]: never };

export interface Query {
  name: string;
  args?: unknown;
  allFrames?: boolean;
  ref?: string;
  unmasked?: boolean;
}

export interface FrameAnswer {
  url: string;
  host?: string;
  value: unknown;
}

export interface FieldText {
  ref: string;
  text: string;
}

export interface FieldChange {
  changed: boolean;
  shown?: string;
}

export interface ChoiceRequest {
  ref: string;
  value: string;
  required?: boolean;
}

export interface Choice {
  isOpen: boolean;
  field?: string;
  option?: string;
  label?: string;
  isSelected?: boolean;
  isTyped?: boolean;
}

export interface MarkupRequest {
  ref?: string;
  data?: boolean;
}

export interface Markup {
  html: string;
  mime: string;
  scoped?: boolean;
  cut?: boolean;
}

export interface FieldRequest {
  selector: string;
  attribute?: string;
  all?: boolean;
}

export interface FieldMatches {
  values: string[];
  count: number;
  hidden?: boolean;
  invalid?: boolean;
}

export interface FetchedFile {
  bytes: string;
}

export interface RecordRequest {
  stop?: boolean;
}

export interface Recorded {
  tool?: string;
  arguments?: { [key: string]: unknown };
  elements?: Element[];
  replaces?: number;
  url?: string;
  message?: string;
  closed?: boolean;
}

export interface Recording {
  name: string;
  steps: number;
  result?: string;
  failed?: boolean;
}

export interface PageReport {
  url: string;
  title?: string;
  tab?: number;
  warnings: string[];
  element?: Element;
  point?: Point;
  focused?: Element;
  submitted?: boolean;
  value?: string;
  sensitive?: boolean;
  secondPressStopped?: boolean;
  differs?: boolean;
  unverified?: boolean;
  replaced?: string;
  selected?: string;
  dragged?: Dragged;
  navigated?: boolean;
  status?: number;
  tree?: Node[];
  diff?: Change[];
  late?: Change[];
  compared?: boolean;
  uncompared?: Uncompared[];
  omitted?: number;
  framesLeftOut?: number;
  copied?: string;
  shortcut?: Navigation;
  suggestions?: Element[];
  scrolled?: Scroll;
  newTabs?: Tab[];
  returnedTo?: Tab;
  closed?: boolean;
  dialog?: Dialog;
  downloads?: Download[];
  fileChooser?: boolean;
  printed?: string;
  invalid?: InvalidField[];
  pageErrors?: string[];
  failedRequests?: Request[];
  writes?: Write[];
  lost?: string[];
  busy?: PendingWork[];
  needsUser?: string;
  pageTools?: PageTool[];
  data?: unknown;
}

export type Uncompared = 'out_of_view' | 'canvas' | 'frames' | 'earlier_page';

export type WorkKind = 'request' | 'load' | 'script' | 'timers' | 'long_timer';

export interface PendingWork {
  kind: WorkKind;
  url?: string;
  request?: Request;
  sameOrigin?: boolean;
}

export type Method = string;

export interface PageEvent {
  name: string;
  caller: string;
  tab: number;
  url: string;
  message?: string;
  request?: Request;
}

export interface TabRequest {
  create?: boolean;
  new?: boolean;
  select?: boolean;
  adopt?: boolean;
}

export interface Show {
  front: boolean;
}

export interface Shown {
  loginGone?: boolean;
}

export interface Reporting {
  quiet?: boolean;
  settleMs?: number;
  loadMs?: number;
}

export interface Navigation extends Reporting {
  url?: string;
  back?: boolean;
  forward?: boolean;
  reload?: boolean;
  ignoreCache?: boolean;
}

export interface SnapshotRequest {
  target?: string;
  cursor?: string;
  prefer?: string[];
  only?: boolean;
  depth?: number;
  maxChars?: number;
  boxes?: boolean;
  urls?: boolean;
}

export interface FindRequest {
  text?: string;
  regex?: string;
}

export interface ResolveRequest {
  target: string;
  kind?: ActionKind;
  values?: string[];
  locator?: boolean;
  ready?: boolean;
  forGate?: boolean;
  details?: boolean;
  keys?: Keystroke[];
  keepsText?: boolean;
}

export interface Keystroke {
  key: string;
  command?: boolean;
  alt?: boolean;
  shift?: boolean;
}

export type ActionKind = 'click' | 'type' | 'key' | 'select' | 'hover' | 'drag' | 'drop' | 'upload' | 'scroll' | 'dialog' | 'evaluate' | 'mouse' | 'focus' | 'page_tool' | 'observe';

export type Phase = 'down' | 'up' | 'move' | 'wheel' | 'select' | 'blur';

export interface Action extends Reporting {
  kind: ActionKind;
  target?: string;
  destination?: string;
  digest?: string;
  through?: string[];
  approved?: boolean;
  awaitMs?: number;
  button?: string;
  double?: boolean;
  modifiers?: string[];
  phase?: Phase;
  point?: Point;
  path?: Point[];
  clicks?: number;
  delta?: Point;
  text?: string;
  secret?: boolean;
  slowly?: boolean;
  at?: string;
  replace?: string;
  onFocused?: boolean;
  submit?: boolean;
  key?: string;
  values?: string[];
  tool?: PageTool;
  files?: File[];
  data?: { [key: string]: string };
  direction?: string;
  amount?: number;
  accept?: boolean;
  keepText?: boolean;
}

export interface File {
  name: string;
  mime: string;
  bytes: string;
  path?: string;
}

export interface Wait {
  ms?: number;
  text?: string;
  textGone?: string;
}

export interface ScreenshotRequest {
  target?: string;
  type?: string;
  fullPage?: boolean;
  device?: boolean;
  labels?: boolean;
  outline?: string;
  unbounded?: boolean;
}

export interface Screenshot {
  bytes: string;
  mime: string;
  width: number;
  height: number;
  scale: number;
  ratio: number;
  cut?: boolean;
  paneCut?: boolean;
}

export interface Emulation {
  width?: number;
  height?: number;
  media?: { [key: string]: string };
}

export interface LogRequest {
  all?: boolean;
  index?: number;
  body?: boolean;
}

export interface ConsoleMessage {
  level: string;
  text: string;
  source?: string;
}

export interface Request {
  index: number;
  method: string;
  url: string;
  type?: string;
  status?: number;
  failure?: string;
  startedAt?: number;
}

export interface RequestDetail extends Request {
  mime?: string;
  requestHeaders?: { [key: string]: string };
  requestBody?: string;
  responseHeaders?: { [key: string]: string };
  responseBody?: string;
}

export type SearchStrategy = 'selector' | 'box' | 'opener' | 'declared_url' | 'search_page' | 'shortcut';

export interface Search {
  searchPerformed?: boolean;
  searchQuery?: string;
  searchBox?: Element;
  searchButton?: Element;
  searchStrategy?: SearchStrategy;
  searchRemembered?: boolean;
  searchFilters?: string[];
  results?: Record[];
  noResults?: boolean;
  nextPage?: Element;
}

export interface Record {
  title: string;
  url?: string;
  snippet?: string;
  price?: string;
  date?: string;
  place?: string;
  sponsored?: boolean;
  fields?: LabelledValues;
}

export interface SurveyRequest {
  query: string;
  box?: string;
}

export interface SearchSurvey {
  boxes: SearchField[];
  openers: SearchOpener[];
  pages: string[];
  shortcuts: string[];
  hinted?: boolean;
  declares?: boolean;
  wall?: Wall;
  loading?: boolean;
  scripted?: boolean;
  framed?: boolean;
  baseline: SearchBaseline;
}

export interface SearchBaseline {
  seen: number[];
  content: number[];
}

export interface SearchField {
  element: Element;
  key: string;
  score: number;
  button?: Element;
  live?: boolean;
  asksWhere?: boolean;
  submits?: boolean;
  address?: string;
  holds?: boolean;
  blocked?: boolean;
}

export interface SearchOpener {
  element: Element;
  key: string;
}

export type WallKind = 'consent' | 'login' | 'bot' | 'dialog';

export interface Wall {
  kind: WallKind;
  name?: string;
}

export interface ObservationRequest {
  query?: string;
  baseline?: SearchBaseline;
  scope?: string;
}

export interface SearchObservation {
  fresh: number;
  lost: number;
  mentions?: boolean;
  announces?: boolean;
  empty?: boolean;
  failed?: boolean;
  loading?: boolean;
  holds?: boolean;
  framed?: boolean;
  wall?: Wall;
  results: SearchList;
  suggestions?: SearchSuggestions;
  next?: Element;
}

export interface SearchList {
  records: Record[];
  count: number;
  matching: number;
  fresh: number;
  refs: string[];
}

export interface SearchSuggestions {
  hits: SearchList;
  unlinked: SearchList;
  empty?: boolean;
  selected?: boolean;
  offer?: string;
}

export interface FilterRequest {
  label: string;
  values: string[];
  box?: string;
}

export type FilterAction = 'choose' | 'check' | 'uncheck' | 'type' | 'click' | 'keep';

export interface FilterStep {
  action: FilterAction;
  ref: string;
  values?: string[];
  suggests?: boolean;
}

export interface FilterPlan {
  steps: FilterStep[];
  reveal?: string;
  apply?: string;
  problem?: string;
}

export interface SettingsCommand {
  edits?: SettingEdit[];
  revoke?: string;
  storeSecret?: NewSecret;
  deleteSecret?: SecretName;
  removeRoutine?: string;
  enablePlugin?: PluginConsent;
  disablePlugin?: string;
  removePlugin?: string;
  search?: HistorySearch;
}

export interface SettingEdit {
  key: string;
  value: string;
  remove?: boolean;
}

export interface SecretName {
  name: string;
  isModelKey?: boolean;
}

export interface NewSecret extends SecretName {
  site?: string;
  value: string;
}

export interface PluginConsent {
  name: string;
  asks?: string[];
}

export interface HistorySearch {
  words: string;
  onlyChanges: boolean;
  limit: number;
}

export interface SettingsReply {
  done?: string;
  settings?: Settings;
  found?: HistoryFound;
}

export interface Settings {
  file: string;
  locked?: string;
  problems?: string[];
  values: { [key: string]: string };
  sites: { [key: string]: string[] };
  modelInUse?: string;
  noModel?: string;
  overrides?: string[];
  grants?: Grant[];
  secrets?: SettingsSecret[];
  routines?: SettingsRoutine[];
  plugins?: SettingsPlugin[];
}

export interface SettingsSecret extends SecretName {
  use: string;
}

export interface SettingsRoutine {
  name: string;
  signature: string;
  description?: string;
  sites?: string[];
  problem?: string;
  path: string;
  code: string;
}

export interface SettingsPlugin {
  name: string;
  version: string;
  description?: string;
  state: string;
  problem?: string;
  permissions?: string[];
  sites?: string[];
  asks?: string[];
}

export interface HistoryFound {
  rows?: HistoryRow[];
  hasMore?: boolean;
}

export interface HistoryRow {
  time: string;
  client: string;
  action: string;
  url?: string;
  result: string;
  sent?: SentRequest[];
}

export interface ViewRequest {
  locator?: string;
  all?: boolean;
  view?: number;
  frame?: number;
  read?: string;
  args?: unknown[];
  node?: number;
  ahead?: number;
  close?: boolean;
}

export interface ViewAnswer {
  view?: number;
  frame?: number;
  values?: unknown[];
  nodes?: number[];
  lists?: number[][];
  absent?: number[];
  refused?: number[];
  numbers?: number[];
  thrown?: string[];
}

export interface Message {
  id?: number;
  method?: string;
  scope?: Scope;
  data?: unknown;
  error?: Error;
}

export interface Scope {
  caller: string;
  client: string;
  tab?: number;
  timeoutMs: number;
  sites: SiteRules;
  writes?: WriteRules;
  idleDetachMs: number;
  events?: string[];
}

export interface SiteRules {
  allow?: string[][];
  deny?: string[];
  ownPort?: number;
}

export interface Ticket {
  port?: number;
  extensionProof?: string;
  daemonProof?: string;
  error?: string;
}

export interface Hello {
  protocol: number;
  proof: string;
  key?: string;
  nonce?: string;
  profileId: string;
  browser: string;
  build: string;
}

export interface Welcome {
  protocol: number;
  proof: string;
  profile?: string;
  error?: string;
}

export type Code = 'bad_argument' | 'no_browser' | 'no_tab' | 'not_found' | 'ambiguous' | 'gone' | 'changed' | 'hidden' | 'covered' | 'disabled' | 'not_reached' | 'dialog_open' | 'load_failed' | 'unreadable' | 'refused' | 'paused' | 'held' | 'timeout' | 'outcome_unknown' | 'script' | 'running' | 'internal';

export interface Error {
  code: Code;
  message: string;
  approval?: ApprovalState;
}

export interface WriteRules {
  judged?: boolean;
  strict?: boolean;
  readOnly?: string[];
}

export type WriteCause = 'input' | 'late' | 'page';

export interface Write {
  id?: string;
  caller?: string;
  tab?: number;
  method: string;
  url: string;
  rawUrl: string;
  bytes?: string;
  isCut?: boolean;
  contentType?: string;
  override?: string;
  isBeacon?: boolean;
  cause: WriteCause;
  isPoll?: boolean;
  status?: number;
  failure?: string;
}

export type WriteFate = 'send' | 'hold' | 'drop';

export interface WriteVerdict {
  tab: number;
  id: string;
  fate: WriteFate;
}

export interface WritesGone {
  tab: number;
  ids?: string[];
  isClosed?: boolean;
}

export interface SendHeld extends Reporting {
  ids: string[];
}

export interface SentRequest {
  method: string;
  url: string;
  status?: number;
  failure?: string;
}

export interface PageQueries {
  text: (args: NoArgs) => string | Promise<string>;
  version: (args: NoArgs) => string | Promise<string>;
  dropDiff: (args: NoArgs) => unknown | Promise<unknown>;
  pageTools: (args: NoArgs) => PageTool[] | Promise<PageTool[]>;
  linksTo: (args: string) => Facts[] | Promise<Facts[]>;
  findChoice: (args: ChoiceRequest) => Choice | Promise<Choice>;
  shownChoice: (args: string) => string | Promise<string>;
  fieldChange: (args: string) => FieldChange | Promise<FieldChange>;
  markup: (args: MarkupRequest) => Markup | Promise<Markup>;
  fields: (args: FieldRequest[]) => FieldMatches[] | Promise<FieldMatches[]>;
  file: (args: NoArgs) => FetchedFile | Promise<FetchedFile>;
  list: (args: ListRequest) => ListPart | Promise<ListPart>;
  partialTables: (args: string) => PartialTable[] | Promise<PartialTable[]>;
  searchSurvey: (args: SurveyRequest) => SearchSurvey | Promise<SearchSurvey>;
  searchObservation: (args: ObservationRequest) => SearchObservation | Promise<SearchObservation>;
  searchFilter: (args: FilterRequest) => FilterPlan | Promise<FilterPlan>;
  searchDeclared: (args: NoArgs) => string[] | Promise<string[]>;
  nextChange: (args: number) => unknown | Promise<unknown>;
  searchFormAddress: (args: FieldText) => string | Promise<string>;
  searchSuggestion: (args: FieldText) => string | Promise<string>;
}
