// Plays a trace on the flow drawing, and paints its timeline. A track belongs to one shape of the
// drawing; its rows are [time, parts waiting, units in each of the states...].
for (const root of document.querySelectorAll(".replay")) {
  const { tracks, states, unit, end, seconds } = JSON.parse(root.firstElementChild.textContent);
  const [button, speed, slider, clock, strips, cursor] =
    ["button", "select", "input", "output", ".strips", ".cursor"].map((s) => root.querySelector(s));
  const shapes = root.querySelectorAll(".shape");
  const digits = Math.min(12, Math.max(0, 3 - Math.floor(Math.log10(end))));
  const total = (numbers) => numbers.reduce((sum, n) => sum + n, 0);
  let now = 0;
  let frame = null;

  // The stretch of 0..1 that each state takes when they are laid end to end.
  const stack = (units) => units.map((n, state) =>
    [total(units.slice(0, state)), n].map((x) => x / (total(units) || 1)));

  const paintTimeline = () => {
    const paths = states.map(() => []);
    tracks.filter((track) => track.station).forEach(({ rows }, lane) => {
      const changes = rows.filter((row, i) => !i || row.some((n, k) => k > 1 && n !== rows[i - 1][k]));
      changes.forEach(([time, , ...units], i) => {
        const [from, to] = [time, changes[i + 1]?.[0] ?? end].map((t) => (1000 * t) / end);
        stack(units).forEach(([start, size], state) => {
          if (size) paths[state].push(`M${from} ${lane + 0.1 + 0.8 * start}H${to}v${0.8 * size}H${from}Z`);
        });
      });
    });
    strips.querySelectorAll("path").forEach((path, state) => path.setAttribute("d", paths[state].join("")));
  };

  const rowAt = (rows, time) => {
    let [low, high] = [0, rows.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (rows[middle][0] <= time) low = middle;
      else high = middle - 1;
    }
    return rows[low];
  };

  const showStation = (shape, waiting, units) => {
    const width = shape.querySelector(".body").width.baseVal.value - 12;
    const bars = shape.querySelectorAll(".share");
    stack(units).forEach(([start, size], state) => {
      bars[state].setAttribute("x", width * (start - 0.5));
      bars[state].setAttribute("width", width * size);
    });
    const most = Math.max(...units);
    const state = states[units.indexOf(most)];
    shape.style.setProperty("--tint", `var(--${state})`);
    const words = most < total(units) ? `${most} of ${total(units)} ${state}` : state;
    return waiting ? `${words} · ${waiting} waiting` : words;
  };

  const showBuffer = (shape, waiting) => {
    const width = shape.querySelector(".body").width.baseVal.value - 4;
    const places = Number(shape.dataset.places);
    shape.querySelector(".content").setAttribute("width", (width * waiting) / places);
    return `${waiting} of ${places}`;
  };

  const show = (time) => {
    now = Math.min(Math.max(time, 0), end);
    slider.value = now;
    clock.value = `${now.toFixed(digits)} ${unit}`;
    cursor.style.left = `${(100 * now) / end}%`;
    for (const track of tracks) {
      const row = rowAt(track.rows, now);
      if (row === track.shown) continue;
      track.shown = row;
      const shape = shapes[track.shape];
      const [, waiting, ...units] = row;
      let note = waiting ? `${waiting} waiting` : "";
      if (track.station) note = showStation(shape, waiting, units);
      else if (shape.matches(".empty")) note = "0 places";
      else if (shape.matches(".buffer")) note = showBuffer(shape, waiting);
      shape.querySelector(".note").textContent = note;
    }
  };

  const pause = () => {
    cancelAnimationFrame(frame);
    frame = null;
    button.textContent = "Play";
  };

  const play = () => {
    if (now >= end) show(0);
    let last = performance.now();
    const advance = () => {
      const elapsed = performance.now() - last;
      last += elapsed;
      // A tab that was hidden takes up where it left off.
      show(now + (Math.min(elapsed, 250) / 1000) * (end / seconds) * speed.value);
      if (now < end) frame = requestAnimationFrame(advance);
      else pause();
    };
    button.textContent = "Pause";
    advance();
  };

  button.onclick = () => (frame === null ? play() : pause());
  slider.oninput = () => show(slider.valueAsNumber);
  strips.onpointerdown = strips.onpointermove = ({ buttons, clientX }) => {
    const { left, width } = strips.getBoundingClientRect();
    if (buttons) show((end * (clientX - left)) / width);
  };
  paintTimeline();
  show(0);
}
