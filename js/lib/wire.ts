// Generated from src/shandy/widgets by `make bundles`.

export interface State {
  status: Status;
  link: Link;
  about: About;
  models: string[];
  selected: Selection;
  fields: Field[];
  lime: LimeView;
  pinned: LimeView;
  lime_rivals: RivalWeights[];
  all_rows: Swarms;
  flip: FlipView;
  ice: IceView;
  ice_marks: Mark[];
  ice_added: AddedLines | null;
  ice_rivals: RivalCurve[];
  partners: Partner[];
  ale: AleView;
  ale_marks: AleMarks;
  ale_rivals: RivalCurve[];
  calibration: CalibrationView | string;
  headline: MetricTable | string;
  groups: MetricTable | string;
  segments: SegmentList | string;
  headline_rivals: RivalMetrics[];
  disagreement: DisagreementView | string;
  difference: LimeView;
  matches: Found | null;
  table: TablePage;
  losses: ScoreList | string;
  pairs: ScoreList;
  ranking: Ranking;
  ranking_rivals: RivalRanking[];
  actual: ActualView | string;
  scatter: Scatter;
  spot: Uint16Array;
  selection_name: NamedSelection;
  probe: Probe;
  overlay: Overlay;
  picture: Picture;
  gallery: Gallery;
  passage: Passage;
}

export interface Values {
  "brush.asked": Brush | null;
  "brush.rule": string | null;
  response_method: "auto" | "predict_proba" | "decision_function" | "predict";
  random_state: number;
  budget: number | null;
  batch_size: number | null;
  n_jobs: number | null;
  height: number | null;
  title: string | null;
  output: number | null;
  model_name: string | null;
  train_and_test: boolean;
  use_test: boolean;
  threshold: number | null;
  row: number | null;
  what_if: boolean;
  pinned: number | boolean | null;
  pinned_edits: boolean | null;
  "lime.n_features": number | null;
  "lime.n_samples": number | null;
  "lime.kernel_width": number | null;
  "lime.surrogate": "lasso" | "tree";
  "lime.penalty": number | null;
  "lime.tree_depth": number;
  "lime.width_path": boolean;
  "lime.neighborhood": "permute" | "gaussian" | "uniform" | "nearest" | "quartile" | "shapley";
  "lime.keep_probability": number;
  "lime.spread": number;
  "lime.overview": boolean;
  "lime.view_features": number[] | null;
  "lime.feature_groups": boolean | null;
  "lime.window": number | null;
  "lime.fixed_features": number[];
  "lime.text_features": number[];
  "all_rows.most_sampled": number;
  "flip.n_ways": number;
  "flip.max_changes": number;
  "flip.visible": boolean;
  "flip.locked": number[];
  "flip.limits": LimitView[];
  "flip.target": number | null;
  feature: number | number[] | null;
  multipliers: boolean;
  base: [number, string] | null;
  feature_axis: "auto" | "linear" | "log" | "rank";
  output_axis: "auto" | "linear" | "log" | "rank";
  "axes.zoom": [string, [number, number]][];
  "ice.grid_size": number;
  "ice.sample_size": number | null;
  "ice.kind": "raw" | "centered" | "derivative";
  "ice.bands": boolean;
  "ice.split": boolean;
  "ice.sliced": boolean;
  "ice.interactions": boolean;
  "ice.center": "mean" | [number, number] | null;
  "ice.color_by": number | null;
  "ale.bins": number | null;
  "ale.binning": "quantile" | "uniform";
  "ale.sample_size": number | null;
  "ale.pdp": boolean;
  "ale.main_effects": boolean;
  "ale.related": boolean;
  "ale.sliced": boolean;
  "ale.spread": boolean;
  "output.is_predicted": boolean;
  "calibration.is_open": boolean;
  "groups.by": number | null;
  "groups.is_open": boolean;
  "segments.is_open": boolean;
  "disagreement.other": string | null;
  "disagreement.is_open": boolean;
  "rows.search": string;
  "rows.only_selected": boolean;
  "rows.sort": number | null;
  "rows.descending": boolean;
  "rows.page": number;
  "rows.is_wide": boolean;
  "losses.is_open": boolean;
  "pairs.is_open": boolean;
  "ranking.wanted": number[];
  "features.search": string;
  "features.order": "importance" | "heterogeneity";
  "features.as_grid": boolean;
  "actual.is_open": boolean;
  "rows.x": number | null;
  "rows.y": number | null;
  index: number;
  "lime.segmentation": "slic" | "quickshift" | "grid";
  "lime.n_segments": number;
  "lime.fill": string;
  "lime.overlay": "heat" | "outline" | "best";
  "lime.sign": "both" | "positive" | "negative";
  "lime.n_shown": number | null;
  "lime.opacity": number;
  hidden: string[];
  "gallery.page": number;
  text: string | null;
  "lime.by_position": boolean;
  "lime.mask_token": string | null;
}

export interface Actions {
  "do.name": number;
  "do.code": boolean;
  "do.export": string;
  "do.stop": boolean;
  "do.resume": boolean;
  "do.retry": boolean;
  "do.dismiss": boolean;
  [key: `edit.${number}`]: string;
  "do.reset": boolean;
  "do.flip": number;
  "do.move": [number, number];
  "judging.select": string;
}

export type Job =
  | "about"
  | "actual"
  | "ale"
  | "ale_marks"
  | "ale_rivals"
  | "all_rows"
  | "brush"
  | "calibration"
  | "column_order"
  | "default_feature"
  | "default_output"
  | "default_row"
  | "difference"
  | "disagreement"
  | "fields"
  | "flip"
  | "gallery"
  | "groups"
  | "headline"
  | "headline_rivals"
  | "ice"
  | "ice_added"
  | "ice_marks"
  | "ice_rivals"
  | "later_worst_row"
  | "leading_feature"
  | "lime"
  | "lime_rivals"
  | "losses"
  | "matches"
  | "models"
  | "order"
  | "pairs"
  | "partners"
  | "pinned"
  | "probe"
  | "ranking"
  | "ranking_rivals"
  | "rule"
  | "scatter"
  | "segments"
  | "selected"
  | "selection_name"
  | "spot"
  | "table"
  | "worst";

export interface About {
  controls: Record<string, Control>;
  features: string[];
  context: string[];
  variables: string[];
  offered: number[] | null;
  exported: RowName[] | null;
  n_reported: number;
  outputs: string[];
  sole_output: string;
  responses: Record<string, string>;
  are_classes: boolean;
  n_rows: number;
  has_test: boolean;
  has_y: boolean;
}

export interface ActualView {
  title: string;
  warps: Warps;
  axis: Axis;
  points: MeanPoint[];
  histogram: Histogram;
  notes: string[];
}

export interface AddedLines {
  feature: number;
  coordinates: Float64Array;
  rows: Rows;
  curves: Float64Array;
  weights: Float64Array | null;
}

export interface AleMarks {
  feature: number;
  own: LocalEffect | null;
  selected: Float64Array | null;
  rest: Float64Array | null;
}

export interface AleView {
  n_bins: number[];
  n_rows: number;
  curve: Curve | null;
  surface: Surface | null;
  bins: number;
  notes: string[];
}

export interface Brush {
  rows?: number[];
  among?: number[] | null;
  bars?: BrushedBars | null;
  box?: BrushedBox | null;
}

export interface CalibrationView {
  title: string;
  points: MeanPoint[];
  classes: string[];
  cells: ConfusionCell[][];
  threshold: number | null;
  takes_threshold: boolean;
  notes: string[];
}

export interface DisagreementView {
  names: string[];
  segments: DifferingSegment[];
  rows: DifferingRow[];
  notes: string[];
}

export interface Field {
  value: string;
  original: string | null;
  pinned: string | null;
  options: string[];
  is_categorical: boolean;
  is_ordered: boolean;
  is_text: boolean;
}

export interface FlipView {
  found: boolean;
  sentences: string[];
}

export interface Found {
  count: number;
  plotted: Uint32Array;
}

export interface Gallery {
  items: Item[];
  page: number;
  page_size: number;
  total: number;
}

export interface IceView {
  n_points: number[];
  n_rows: number;
  lines: Lines | null;
  surface: Surface | null;
  notes: string[];
}

export interface LimeView {
  title: string;
  output: number;
  instance: string;
  bars: Bar[];
  others: number;
  n_others: number;
  prediction: number;
  local_prediction: number;
  intercept: number;
  r2: number;
  n_samples: number;
  is_exact: boolean;
  n_background: number;
  kernel_width: number;
  outcome: Outcome | null;
  is_edited: boolean;
  notes: string[];
  rules: Rule[] | null;
  path: WidthPath | null;
  neighborhood: Neighborhood | null;
  series: Series | null;
  texts: RowText[];
  offered_texts: number[];
}

export interface LimitView {
  feature: number;
  kind: "up" | "down" | "range" | "levels";
  values: string[];
}

export interface Link {
  model_id: string;
  outdates: Record<string, string[]>;
}

export interface Mark {
  role: "row" | "pinned";
  feature: number;
  label: string;
  curve: Float64Array;
  x: number | null;
  is_missing: boolean;
  y: number;
}

export interface MetricTable {
  name: string;
  titles: string[];
  lines: Measured[];
  selection: string;
  has_classes: boolean;
  notes: string[];
}

export interface NamedSelection {
  count: number;
  rule: string;
}

export interface Overlay {
  names: string[];
  summary: string;
  classes: Evidence[];
}

export interface Partner {
  feature: number;
  strength: number;
  h: number;
}

export interface Passage {
  pieces: string[];
  features: number[];
}

export interface Picture {
  width: number;
  height: number;
  image: Uint8Array;
  fill: Uint8Array;
  run_segments: Uint16Array;
  run_lengths: Uint32Array;
}

export interface Probe {
  n_hidden: number;
  predictions: Float64Array;
  whole: Float64Array;
}

export interface Ranking {
  items: Ranked[];
  warps: Warps;
  is_done: boolean;
  note: string;
}

export interface Request {
  client: string;
  serial: number;
  gestures: Gesture[];
}

export interface RivalCurve {
  name: string;
  beside: string;
  values: Float64Array;
}

export interface RivalMetrics {
  name: string;
  beside: string;
  table: MetricTable | string;
}

export interface RivalRanking {
  name: string;
  beside: string;
  features: number[];
  importance: number[];
  heterogeneity: number[];
}

export interface RivalWeights {
  name: string;
  beside: string;
  features: number[];
  weights: number[];
  prediction: number;
}

export interface Scatter {
  axes: Axis[];
  keys: number[];
  rows: Rows;
  x: Uint16Array;
  y: Uint16Array;
  has_diagonal: boolean;
  output: number;
  response_method: string;
  crowd: PointCrowd[] | null;
}

export interface ScoreList {
  items: Scored[];
  notes: string[];
}

export interface SegmentList {
  segments: WeakSegment[];
  loss_name: string;
  loss: number;
  count: number;
  notes: string[];
}

export interface Selection {
  count: number;
  weight: number | null;
  among: number | null;
  plotted: Uint32Array;
}

export interface Status {
  revision: number;
  values: Record<string, unknown>;
  applied: Record<string, number>;
  answers: Record<string, number>;
  pending: Record<string, Pending>;
  stale: string[];
  has_work: boolean;
  n_inputs: number;
  is_local: boolean;
  exporting: number | null;
  error: string | null;
  traceback: string | null;
  can_retry: boolean;
  notice: string | null;
  named: RowName | null;
  code: string;
  shared: string;
  offline: boolean;
}

export interface Swarms {
  title: string;
  swarms: Swarm[];
  n_others: number;
  rows: Rows;
  amounts: Float64Array | null;
  count: number;
  has_crowd: boolean;
  is_exact: boolean;
  is_shapley: boolean;
  picks: RowName[];
}

export interface TablePage {
  columns: Column[];
  rows: TableRow[];
  page: number;
  page_size: number;
  total: number;
  most_saved: number;
  sort: number | null;
  is_descending: boolean;
  selected: number[];
  note: string;
}

export interface Axis {
  title: string;
  scale: "number" | "date" | "duration" | "category";
  positions: Float64Array;
  labels: string[];
  warps?: Warps;
}

export interface Bar {
  feature: number;
  prefix: string;
  name: string;
  value: string;
  weight: number;
  margin: number;
  is_unsure: boolean;
  is_constant: boolean;
  is_slope: boolean;
}

export interface BrushedBars {
  feature: number;
  limits: number[][];
}

export interface BrushedBox {
  keys: number[];
  limits: number[][];
  output: number;
  response_method: string;
}

export interface Column {
  key: number;
  title: string;
  is_number: boolean;
}

export interface ConfusionCell {
  key: string;
  count: number | null;
}

export interface Control {
  label: string;
  help: string;
  low: number;
  high: number;
  whole: boolean;
  none: string | null;
  options: Record<string, string>;
}

export interface Curve {
  feature: number;
  axis: Axis;
  edges: number[];
  title: string;
  is_log: boolean;
  is_weighted: boolean;
  ratio: Ratio | null;
  warps: Warps;
  values: Float64Array;
  lower: Float64Array;
  upper: Float64Array;
  counts: Float64Array;
  histogram: Histogram | null;
  spread: Float64Array;
  sparse: Uint8Array;
  pdp: Float64Array | null;
  missing: number | null;
  n_missing: number;
}

export interface DifferingRow {
  row: number;
  label: string;
  outputs: number[];
}

export interface DifferingSegment {
  rule: string;
  key: string;
  count: number;
  difference: number;
  row: number;
}

export interface Evidence {
  output: number;
  prediction: number;
  weights: Float32Array;
}

export interface Gesture {
  changes: Record<string, unknown>;
  seen: number | null;
}

export interface Histogram {
  left: Float64Array;
  right: Float64Array;
  counts: Float64Array;
  is_by_value: boolean;
}

export interface Item {
  index: number;
  text: string;
  thumbnail: string | null;
}

export interface Lines {
  feature: number;
  axis: Axis;
  coordinates: Float64Array;
  title: string;
  is_log: boolean;
  ratio: Ratio | null;
  warps: Warps;
  center: number | "mean" | null;
  centered_warps: Warps;
  rows: Rows;
  weights: Float64Array | null;
  offsets: Float64Array;
  shapes: Int16Array;
  step: number;
  average: Float64Array;
  has_missing: boolean;
  is_derivative: boolean;
  histogram: Histogram;
  bars: Uint16Array;
  limits: Float64Array;
  coloring: Coloring | null;
  split: Split | null;
  crowd: LineCrowd | null;
}

export interface LocalEffect {
  label: string;
  points: number[];
  values: Float64Array;
}

export interface MeanPoint {
  label: string;
  key: string;
  x: number | null;
  actual: number;
  predicted: number;
  lower: number;
  upper: number;
  count: number;
  weight: number;
}

export interface Measured {
  label: string;
  key: string;
  count: number;
  weight: number | null;
  is_group: boolean;
  numbers: Float64Array;
}

export interface Neighborhood {
  axes: Axis[];
  x: Float64Array;
  y: Float64Array;
  weights: Float32Array;
  predictions: Float64Array;
  row: Float64Array;
  boundary: Float64Array;
  stops: number[];
  note: string;
}

export interface Outcome {
  leader: number | null;
  predicted: string | null;
  actual: string | null;
  is_wrong: boolean;
}

export interface Pending {
  share: number;
  is_draft: boolean;
  is_halted: boolean;
}

export interface PointCrowd {
  x: Uint8Array;
  y: Uint8Array;
  counts: Uint32Array;
  is_selected: boolean;
}

export interface Ranked {
  feature: number;
  importance: number;
  heterogeneity: number;
  is_categorical: boolean;
  bulk: number[];
  x: Uint8Array;
  y: Float32Array;
}

export interface RowName {
  row: number;
  label: string;
}

export interface RowText {
  column: number;
  passage: Passage;
  weights: Float32Array;
  bars: number[];
}

export interface Rows {
  positions: Uint32Array;
  numbers: Uint32Array | null;
}

export interface Rule {
  text: string;
  mean: number;
  share: number;
}

export interface Scored {
  name: string | null;
  features: number[];
  score: number;
  error: number | null;
  h: number | null;
}

export interface Series {
  lanes: Lane[];
  values: Float64Array;
  weights: Float64Array;
  features: Float64Array;
  window: number;
}

export interface Surface {
  axes: Axis[];
  title: string;
  values: Float64Array;
  empty: Uint8Array | null;
  is_signed: boolean;
  warps: Warps;
  slices: number[];
  slice_notes: string[];
}

export interface Swarm {
  feature: number;
  axes: Axis[];
  values: Uint16Array;
  weights: Uint16Array;
  offsets: Uint8Array;
  shades: Uint8Array;
  size: number;
  means: number[] | null;
  n_selected: number;
}

export interface TableRow {
  position: number;
  label: string;
  cells: string[];
  is_wrong: boolean;
}

export interface Warps {
  auto?: WarpView;
  log?: WarpView;
  rank?: WarpView;
}

export interface WeakSegment {
  rule: string;
  key: string;
  count: number;
  loss: number;
  bias: number | null;
  worst_row: number | null;
}

export interface WidthPath {
  widths: Float64Array;
  weights: Float64Array;
  labels: string[];
}

export interface Coloring {
  title: string;
  is_categorical: boolean;
  labels: string[];
  shades: Uint8Array;
  other: string;
  note: string;
}

export interface Lane {
  title: string;
  levels: string[];
}

export interface LineCrowd {
  count: number;
  places: Float64Array;
  groups: LineGroup[];
  densities: LineDensity[];
  selected_counts: Float64Array | null;
}

export interface Ratio {
  title: string;
  unit: number;
  base: string;
}

export interface Split {
  groups: Group[];
  membership: Uint8Array;
}

export interface WarpView {
  knots: Float64Array;
  shares: Float64Array;
  ticks: Float64Array;
  bulk: [number, number] | null;
  note: string;
}

export interface Group {
  rule: string;
  size: number;
}

export interface LineDensity {
  center: number | "mean" | null;
  low: number;
  high: number;
  warps: Warps;
  counts: Uint8Array | Uint16Array | Uint32Array;
  bands: Float32Array;
}

export interface LineGroup {
  shade: number;
  is_selected: boolean;
  mean: Float64Array;
}
