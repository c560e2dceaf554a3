// Shows one shader at a time. page.c describes the rows of the document.
'use strict';

const REGISTERS = 128;
const NO_FILE = -1;
const COSTS = ['instructions', 'sends', 'spills', 'cycles'];
const PANES = ['source', 'ir', 'assembly'];
const byId = id => document.getElementById(id);
const shaders = JSON.parse(byId('shaders').textContent);

// A node is a source line, an IR instruction or a machine instruction. Each has
// the one before it as its parent, and the cost of all that is below it.
function makeNode(pane, text, parent) {
  const node = {pane, text, parent, children: [], registers: 0};
  COSTS.forEach(cost => { node[cost] = 0; });
  parent?.children.push(node);
  return node;
}

// A listing's columns are too wide for a third of a window.
const narrow = text => text.replace(/^(\S*) +/, (_, guard) => `${guard.padEnd(6)} `)
  .replace(/(?<=.{7}\S) +/g, ' ');

function link(shader) {
  const lines = new Map();
  const lineAt = (file, number) => {
    const key = file === NO_FILE ? '' : `${file}:${number}`;
    if (!lines.has(key))
      lines.set(key, Object.assign(makeNode('source', ''), {file, number}));
    return lines.get(key);
  };
  for (const [file, number, text] of shader.source)
    lineAt(file, number).text = text;

  const ir = shader.ir.map(([file, number, registers, text]) => {
    const node = makeNode('ir', text, lineAt(file, number));
    node.registers = registers;
    node.parent.registers = Math.max(node.parent.registers, registers);
    return node;
  });
  ir[0].text = '(the start and end of a thread)';

  const assembly = shader.assembly.map(([text, origin, ...costs]) => {
    const node = makeNode('assembly', costs.length ? narrow(text) : text, ir[origin]);
    for (let above = node; above && costs.length; above = above.parent)
      COSTS.forEach((cost, i) => { above[cost] += costs[i]; });
    return node;
  });

  const rank = line => line.file === NO_FILE ? Infinity : line.file;
  const source = [...lines.values()].sort((a, b) => rank(a) - rank(b) || a.number - b.number);
  return {source, ir: ir.filter(node => node.text !== null), assembly};
}

function add(parent, tag, text = '', className = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className)
    element.className = className;
  return element;
}

const HEADINGS = {
  number: 'Line', instructions: 'Instr.', sends: 'Sends', spills: 'Spills', cycles: 'Cycles',
  registers: 'Regs',
};

function addFigure(row, node, column, fullBar) {
  const cell = add(row, 'td', node[column] || '', column);
  if (column in fullBar)
    cell.style.setProperty('--share', `${Math.min(100, 100 * node[column] / fullBar[column])}%`);
  cell.classList.toggle('over', column === 'registers' && node.registers > REGISTERS);
}

const isLinked = node => node.pane === 'source' ? node.children.length > 0 : !!node.parent;

function fillPane(pane, title, columns, nodes, files) {
  const table = add(byId(pane), 'table');
  const head = add(table, 'tr');
  columns.forEach(column => add(head, 'th', HEADINGS[column]));
  add(head, 'th', title);

  const cycles = nodes.reduce((most, node) => Math.max(most, node.cycles), 1);
  let file;
  for (const node of nodes) {
    if (node.file !== file) {
      file = node.file;
      const name = files[file] ?? '(no source line)';
      add(add(table, 'tr', '', 'file'), 'td', name).colSpan = columns.length + 1;
    }
    node.row = add(table, 'tr', '', isLinked(node) ? 'linked' : 'idle');
    columns.forEach(column => addFigure(node.row, node, column, {cycles, registers: REGISTERS}));
    add(node.row, 'td', node.text);
    if (isLinked(node))
      node.row.onclick = () => choose(node);
  }
}

let shown;

const ancestors = node => node.parent ? [node.parent, ...ancestors(node.parent)] : [];
const descendants = node => node.children.flatMap(child => [child, ...descendants(child)]);

function describe(node) {
  const line = ancestors(node).pop() ?? node;
  const {files, cycles} = shown.shader;
  const place = line.file === NO_FILE ? 'Without a source line'
    : `${files[line.file]}:${line.number}`;
  const share = Math.round(100 * line.cycles / Math.max(cycles, 1));
  return `${place}: instructions ${line.instructions}, sends ${line.sends}, ` +
    `spills and fills ${line.spills}, cycles ${line.cycles} (${share}%), ` +
    `registers ${line.registers}`;
}

function choose(node) {
  for (const row of document.querySelectorAll('.related'))
    row.classList.remove('related', 'chosen');
  for (const relative of [node, ...ancestors(node), ...descendants(node)])
    relative.row?.classList.add('related');
  node.row.classList.add('chosen');
  for (const pane of PANES) {
    const row = pane === node.pane ? node.row : byId(pane).querySelector('.related');
    const scrolled = byId(pane).scrollLeft;
    row?.scrollIntoView({block: pane === node.pane ? 'nearest' : 'center'});
    byId(pane).scrollLeft = scrolled;
  }
  byId('selection').textContent = describe(node);
}

// The arrow keys step through the pane that has the focus, or else through that
// of the chosen row. The menu has its own use for them.
function step(event) {
  const direction = {ArrowDown: 1, ArrowUp: -1}[event.key];
  if (!direction || !shown || event.target === byId('shader'))
    return;
  const pane = PANES.find(name => event.target === byId(name)) ??
    document.querySelector('.chosen')?.closest('section').id ?? 'assembly';
  const nodes = shown[pane].filter(isLinked);
  const from = nodes.findIndex(node => node.row.classList.contains('related'));
  choose(nodes[Math.max(0, Math.min(from + direction, nodes.length - 1))]);
  event.preventDefault();
}

function show(shader) {
  PANES.forEach(pane => byId(pane).replaceChildren());
  document.title = `${shader.file} - Tarn`;
  shown = null;
  byId('selection').textContent = '';
  byId('statistics').textContent = shader.error ??
    `${shader.platform}, SIMD${shader.simd}: ` +
    ['instructions', 'sends', 'loops', 'spills', 'fills', 'cycles']
      .map(name => `${name} ${shader[name]}`).join(', ');
  if (shader.error)
    return;

  shown = {shader, ...link(shader)};
  const spills = shader.spills + shader.fills ? ['spills'] : [];
  fillPane('source', 'Source', ['cycles', 'registers', 'instructions', ...spills, 'number'],
           shown.source, shader.files);
  fillPane('ir', 'IR', ['cycles', 'registers'], shown.ir);
  fillPane('assembly', 'Assembly', ['cycles'], shown.assembly);
  if (!shader.source.length)
    add(byId('source'), 'p', 'The module has no source text. Compile it with -g to see it here.');

  const lines = shown.source.filter(line => isLinked(line) && line.file !== NO_FILE);
  if (lines.length)
    choose(lines.reduce((dearest, line) => line.cycles > dearest.cycles ? line : dearest));
}

for (const shader of shaders) {
  const kind = shader.error ? 'failed' : `${shader.entry} (${shader.stage})`;
  add(byId('shader'), 'option', `${shader.file}: ${kind}`);
}
byId('shader').onchange = event => show(shaders[event.target.selectedIndex]);
document.onkeydown = step;
byId('shader').selectedIndex = Math.max(0, shaders.findIndex(shader => !shader.error));
show(shaders[byId('shader').selectedIndex]);
