/* exported Board */

// Draws the map on two canvases: the cells, and above them the marks that follow the pointer.
// Places in `shape` are in grid steps, as lists of x, y, x, y and so on.
class Board {
  constructor(shape, cells, marks) {
    Object.assign(this, {shape, cells, marks});
    this.units = shape.centers.length / 2;
    this.layer = null;
    this.overlays = {}; // `borders` is a flag; `hits` and `labels` have an entry for each unit.
    this.found = null; // A set of units, while there is a search.
    this.selected = -1;
    this.hovered = -1;
  }

  // Shows the whole map.
  fit() {
    const {width, height} = this.cells.getBoundingClientRect();
    this.size = {width, height};
    this.pitch = Math.min((width - 6) / this.shape.width, (height - 6) / this.shape.height, 120);
    this.leastPitch = this.pitch;
    this.left = (width - this.pitch * this.shape.width) / 2;
    this.top = (height - this.pitch * this.shape.height) / 2;
    this.redraw();
  }

  // Keeps what is at (x, y) there.
  zoom(factor, x, y) {
    const pitch = Math.min(this.pitch * factor, 160);
    if (pitch <= this.leastPitch) return this.fit();
    this.left = x - (x - this.left) * pitch / this.pitch;
    this.top = y - (y - this.top) * pitch / this.pitch;
    this.pitch = pitch;
    this.redraw();
  }

  move(right, down) {
    if (this.pitch === this.leastPitch) return;
    this.left += right;
    this.top += down;
    this.redraw();
  }

  // In pixels from the canvas's corner.
  placeOf(index, places = this.shape.centers) {
    return [
      this.left + this.pitch * places[2 * index],
      this.top + this.pitch * places[2 * index + 1],
    ];
  }

  // The unit whose cell holds (x, y), or -1.
  unitAt(x, y) {
    const {centers, outline} = this.shape;
    const [across, down] = [(x - this.left) / this.pitch, (y - this.top) / this.pitch];
    let nearest = -1;
    let least = outline[0] ** 2 + outline[1] ** 2;
    for (let unit = 0; unit < this.units; ++unit) {
      const away = (centers[2 * unit] - across) ** 2 + (centers[2 * unit + 1] - down) ** 2;
      if (away < least) [nearest, least] = [unit, away];
    }
    return nearest;
  }

  // Once a frame at most.
  redraw() {
    if (this.waiting) return;
    this.waiting = true;
    requestAnimationFrame(() => {
      this.waiting = false;
      this.drawCells();
      this.drawMarks();
    });
  }

  blank(canvas) {
    canvas.width = this.size.width * devicePixelRatio;
    canvas.height = this.size.height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineJoin = pen.lineCap = "round";
    return pen;
  }

  // Calls visit(index, x, y) for the places that are in view.
  eachInView(places, visit) {
    const {width, height} = this.size;
    for (let i = 0; 2 * i < places.length; ++i) {
      const [x, y] = this.placeOf(i, places);
      if (Math.max(-x, -y, x - width, y - height) < this.pitch) visit(i, x, y);
    }
  }

  trace(pen, x, y, width) {
    const {outline} = this.shape;
    pen.beginPath();
    for (let i = 0; i < outline.length; i += 2) {
      pen.lineTo(x + width * outline[i], y + width * outline[i + 1]);
    }
    pen.closePath();
  }

  fillCell(pen, x, y, width, color) {
    pen.fillStyle = color;
    // So small a cell has no shape to see, and rectangles are much faster.
    if (width < 4) return pen.fillRect(x - width / 2, y - width / 2, width, width);
    this.trace(pen, x, y, width);
    pen.fill();
  }

  drawCells() {
    const pen = this.blank(this.cells);
    const {centers, colors, levels} = this.layer;
    // The U-matrix has cells of its own, half as wide. Small cells overlap, to leave no seams.
    const width = centers ? this.pitch / 2 + 0.7 : this.pitch + (this.pitch < 12 ? 0.7 : -1);
    this.eachInView(centers || this.shape.centers, (i, x, y) => {
      this.fillCell(pen, x, y, width, colors ? colors[i] : this.shape.ramp[levels[i]]);
    });
    if (this.overlays.borders) this.drawBorders(pen);
    if (this.overlays.hits) this.drawHits(pen, this.overlays.hits);
    if (this.found) this.drawFound(pen);
    if (this.overlays.labels) this.drawLabels(pen, this.overlays.labels);
  }

  strokeWithEdge(pen, color, width) {
    for (const [style, more] of [["white", 2], [color, 0]]) {
      pen.strokeStyle = style;
      pen.lineWidth = width + more;
      pen.stroke();
    }
  }

  drawBorders(pen) {
    const {borders} = this.shape;
    pen.beginPath();
    for (let i = 0; 2 * i < borders.length; i += 2) {
      pen.moveTo(...this.placeOf(i, borders));
      pen.lineTo(...this.placeOf(i + 1, borders));
    }
    this.strokeWithEdge(pen, "#1f2328", this.pitch < 12 ? 1 : 2);
  }

  drawHits(pen, hits) {
    const most = hits.reduce((a, b) => Math.max(a, b));
    this.eachInView(this.shape.centers, (unit, x, y) => {
      if (hits[unit] === 0) return;
      const width = 0.65 * this.pitch * Math.sqrt(hits[unit] / most);
      this.fillCell(pen, x, y, width + Math.min(2, 0.15 * this.pitch), "white");
      this.fillCell(pen, x, y, width, "#1f2328");
    });
  }

  // In every cell if there is room. Otherwise each label once, amid its units that are in view.
  drawLabels(pen, labels) {
    pen.font = "12px system-ui, sans-serif";
    Object.assign(pen, {textAlign: "center", textBaseline: "middle", lineWidth: 3.5});
    Object.assign(pen, {strokeStyle: "white", fillStyle: "#1f2328"});
    const placesOf = new Map();
    this.eachInView(this.shape.centers, (unit, x, y) => {
      if (!labels[unit]) return;
      if (!placesOf.has(labels[unit])) placesOf.set(labels[unit], []);
      placesOf.get(labels[unit]).push([x, y]);
    });
    const taken = [];
    const commonest = [...placesOf].sort((a, b) => b[1].length - a[1].length).slice(0, 2000);
    const texts = commonest.map(([label]) => label.length > 20 ? label.slice(0, 18) + "…" : label);
    const widths = texts.map((text) => pen.measureText(text).width);
    const roomy = Math.max(12, ...widths) < this.pitch;
    commonest.forEach(([, places], i) => {
      for (const [x, y] of roomy ? places : [Board.middleOf(places)]) {
        const covers = (other) =>
          Math.abs(other.y - y) < 13 && Math.abs(other.x - x) < (other.width + widths[i]) / 2 + 3;
        if (!roomy && taken.some(covers)) continue;
        taken.push({x, y, width: widths[i]});
        pen.strokeText(texts[i], x, y);
        pen.fillText(texts[i], x, y);
      }
    });
  }

  // The one of `places` that is nearest to their mean.
  static middleOf(places) {
    const [x, y] = [0, 1].map((i) => places.reduce((sum, at) => sum + at[i] / places.length, 0));
    const away = (at) => Math.hypot(at[0] - x, at[1] - y);
    return places.reduce((best, at) => away(at) < away(best) ? at : best);
  }

  // Pales the map, and then shows the units that were found in full colour.
  drawFound(pen) {
    const veil = this.blank(document.createElement("canvas"));
    veil.fillStyle = "#ffffffc8";
    veil.fillRect(0, 0, this.size.width, this.size.height);
    veil.globalCompositeOperation = "destination-out";
    const width = Math.max(this.pitch + 0.7, this.found.size < 50 ? 9 : 0);
    for (const unit of this.found) this.fillCell(veil, ...this.placeOf(unit), width, "black");
    pen.drawImage(veil.canvas, 0, 0, this.size.width, this.size.height);
  }

  drawMarks() {
    const pen = this.blank(this.marks);
    for (const [unit, color] of [[this.hovered, "#1f2328"], [this.selected, "#e0301e"]]) {
      if (unit < 0) continue;
      this.trace(pen, ...this.placeOf(unit), Math.max(this.pitch, 9));
      this.strokeWithEdge(pen, color, 2);
    }
  }
}
