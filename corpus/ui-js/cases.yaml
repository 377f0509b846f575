# Model-written. A task and its html are all that the generator sees, so together they decide every scenario.

- id: mute
  stratum: basics
  task: Each click on the button toggles the class "muted" on the player that contains it.
  html: <div class="player">Radio</div><div class="player">Podcast<p><button id="btn">Mute</button></p></div>
  reference: |
    const button = document.querySelector('#btn');
    button.addEventListener('click', () => button.closest('.player').classList.toggle('muted'));
  scenarios:
    - steps: [{ click: "#btn" }, { click: "#btn" }, { wait: 2000 }]

- id: stepper
  stratum: basics
  task: Plus adds one to the number of guests and Minus takes one away, but the number stays between 1 and 10.
  html: <button id="minus">Minus</button><span id="guests">9</span><button id="plus">Plus</button><span id="rooms">1</span>
  reference: |
    const guests = document.querySelector('#guests');
    for (const [id, step] of [['minus', -1], ['plus', 1]]) {
      document.getElementById(id).addEventListener('click', () => {
        guests.textContent = Math.min(10, Math.max(1, Number(guests.textContent) + step));
      });
    }
  scenarios:
    - steps: [{ click: "#plus" }, { click: "#plus" }, { click: "#minus" }]
    - html: <button id="minus">Minus</button><span id="guests">2</span><button id="plus">Plus</button><span id="rooms">1</span>
      steps: [{ click: "#minus" }, { click: "#minus" }, { click: "#plus" }]

- id: preview
  stratum: basics
  task: >-
    As the user types, the preview shows the message character for character, even if it looks like markup. For an empty
    message it reads "Nothing yet".
  html: <textarea id="message"></textarea><p id="preview">Nothing yet</p>
  reference: |
    document.querySelector('#message').addEventListener('input', (event) => {
      document.querySelector('#preview').textContent = event.target.value || 'Nothing yet';
    });
  scenarios:
    - steps: [{ fill: "#message", value: Hi }, { fill: "#message", value: "<b>Hi</b> &lt;" }, { fill: "#message", value: "" }]

- id: same-address
  stratum: forms
  task: >-
    While the box is ticked, the billing field is disabled and holds the shipping field's value, also as the user types.
    Unticking enables it and brings back the value that it had just before the box was ticked.
  html: <input id="shipping" value="1 Elm St"><input id="same" type="checkbox"><input id="billing" value="9 Oak Rd">
  reference: |
    const [shipping, same, billing] = document.querySelectorAll('input');
    let own;
    same.addEventListener('change', () => {
      if (same.checked) own = billing.value;
      billing.value = same.checked ? shipping.value : own;
      billing.disabled = same.checked;
    });
    shipping.addEventListener('input', () => {
      if (same.checked) billing.value = shipping.value;
    });
  scenarios:
    - steps: [{ click: "#same" }, { fill: "#shipping", value: 2 Elm St }, { click: "#same" }, { fill: "#shipping", value: 3 Elm St }]
    - steps: [{ fill: "#billing", value: 5 Ash Way }, { click: "#same" }, { click: "#same" }]

- id: guest-form
  stratum: forms
  task: >-
    On submit, stop the browser from sending the form. If the name is empty or only spaces, focus its field and do no
    more. Otherwise add <li>NAME (MEAL)</li> at the end of the list, with the name trimmed and the visible text of the
    chosen meal, and empty the name field. The meal stays chosen.
  html: |
    <form id="form"><input id="guest"><select id="meal"><option value="f">Fish</option><option value="v">Vegan</option></select><button id="add">Add</button></form>
    <ul id="list"></ul>
  reference: |
    const guest = document.querySelector('#guest');
    const meal = document.querySelector('#meal');
    document.querySelector('#form').addEventListener('submit', (event) => {
      event.preventDefault();
      if (!guest.value.trim()) return guest.focus();
      const row = document.createElement('li');
      row.textContent = `${guest.value.trim()} (${meal.options[meal.selectedIndex].textContent})`;
      document.querySelector('#list').append(row);
      guest.value = '';
    });
  scenarios:
    - steps: [{ fill: "#guest", value: " Ada " }, { fill: "#meal", value: v }, { click: "#add" }, { click: "#add" }]

- id: split-bill
  stratum: forms
  task: >-
    On a click, replace the items of #shares with one <li> per person, showing that person's share with two decimals, as
    in <li>3.34</li>. Shares are whole cents, add up to the bill exactly and differ by at most a cent, the larger ones first.
  html: <input id="bill" value="10.00"><input id="people" value="3"><button id="btn">Split</button><ul id="shares"></ul>
  reference: |
    document.querySelector('#btn').addEventListener('click', () => {
      const cents = Math.round(document.querySelector('#bill').value * 100);
      const people = Number(document.querySelector('#people').value);
      const share = (i) => Math.floor(cents / people) + (i < cents % people ? 1 : 0);
      document.querySelector('#shares').innerHTML =
        Array.from({ length: people }, (_, i) => `<li>${(share(i) / 100).toFixed(2)}</li>`).join('');
    });
  scenarios:
    - steps: [{ click: "#btn" }, { fill: "#bill", value: "19.99" }, { fill: "#people", value: "4" }, { click: "#btn" }]

- id: sort-table
  stratum: lists
  task: >-
    A click on the Size heading sorts the body's rows by their numeric size: ascending, or descending if the heading's
    aria-sort is "ascending". It then sets aria-sort to "ascending" or "descending" to match. Rows of equal size keep
    their order.
  html: |
    <table><thead><tr><th id="file">File</th><th id="size">Size</th></tr></thead><tbody id="rows"><tr><td>a</td><td>100</td></tr><tr><td>b</td><td>9</td></tr><tr><td>c</td><td>20</td></tr><tr><td>d</td><td>9</td></tr></tbody></table>
  reference: |
    const heading = document.querySelector('#size');
    const body = document.querySelector('#rows');
    heading.addEventListener('click', () => {
      const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
      const size = (row) => Number(row.children[1].textContent);
      body.append(...[...body.children].sort((a, b) => sign * (size(a) - size(b))));
      heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    });
  scenarios:
    - steps: [{ click: "#file" }, { click: "#size" }, { click: "#size" }, { click: "#size" }]

- id: two-lists
  stratum: lists
  task: >-
    A click on an item of #free, or on anything inside it, moves the item to the end of #picked, and the other way round.
  html: <ul id="free"><li id="a">A</li><li><b id="b">B</b></li></ul><ul id="picked"><li id="c">C</li></ul><ul><li id="d">D</li></ul>
  reference: |
    const lists = [document.querySelector('#free'), document.querySelector('#picked')];
    lists.forEach((list, i) => list.addEventListener('click', (event) => {
      const row = event.target.closest('li');
      if (row) lists[1 - i].append(row);
    }));
  scenarios:
    - steps: [{ click: "#b" }, { click: "#c" }, { click: "#d" }, { click: "#b" }]

- id: command-history
  stratum: events
  task: >-
    When Enter goes down in the field and it is not empty, remember its value and empty it. ArrowUp shows the latest
    remembered value, then each earlier one, and stops at the oldest. ArrowDown goes the other way, and empties the
    field after the latest. After Enter, ArrowUp starts from the latest again.
  html: <input id="line"><input id="other">
  reference: |
    const line = document.querySelector('#line');
    const entered = [];
    let at = 0;
    line.addEventListener('keydown', ({ key }) => {
      if (key === 'Enter' && line.value) at = entered.push(line.value);
      else if (key === 'ArrowUp' && at > 0) at--;
      else if (key === 'ArrowDown' && at < entered.length) at++;
      else return;
      line.value = entered[at] ?? '';
    });
  scenarios:
    - steps:
        - { fill: "#line", value: ls }
        - { press: Enter, on: "#line" }
        - { press: Enter, on: "#line" }
        - { fill: "#line", value: pwd }
        - { press: Enter, on: "#line" }
        - { press: ArrowUp, on: "#other" }
        - { press: ArrowUp, on: "#line" }
        - { press: ArrowUp, on: "#line" }
        - { press: ArrowUp, on: "#line" }
        - { press: ArrowDown, on: "#line" }
        - { press: ArrowDown, on: "#line" }

- id: top-layer
  stratum: events
  task: >-
    When Escape goes down anywhere on the page, take the class "open" from the open layer with the highest numeric
    data-level, and from no other. With no layer open, or for another key, do nothing.
  html: |
    <input id="field"><div class="layer open" data-level="10">A</div><div class="layer open" data-level="9">B</div><div class="layer" data-level="30">C</div><nav class="open" data-level="40">D</nav>
  reference: |
    document.addEventListener('keydown', (event) => {
      if (event.key !== 'Escape') return;
      const open = [...document.querySelectorAll('.layer.open')];
      open.sort((a, b) => b.dataset.level - a.dataset.level)[0]?.classList.remove('open');
    });
  scenarios:
    - steps: [{ press: Enter, on: "#field" }, { press: Escape, on: "#field" }, { press: Escape, on: "#field" }, { press: Escape, on: "#field" }]

- id: undo-window
  stratum: timing
  task: >-
    A click on an item of the inbox toggles its class "doomed". An item that has had the class for two seconds without a
    break is removed from the page.
  html: <ul id="inbox"><li id="a">A</li><li id="b">B</li></ul><ul><li id="sent">Sent</li></ul>
  reference: |
    for (const row of document.querySelectorAll('#inbox li')) {
      let timer;
      row.addEventListener('click', () => {
        clearTimeout(timer);
        if (row.classList.toggle('doomed')) timer = setTimeout(() => row.remove(), 2000);
      });
    }
  scenarios:
    - steps: [{ click: "#a" }, { wait: 1000 }, { click: "#b" }, { click: "#sent" }, { wait: 1500 }, { wait: 1000 }]
    - steps: [{ click: "#a" }, { wait: 1000 }, { click: "#a" }, { click: "#a" }, { wait: 1500 }, { wait: 1000 }]

- id: resend-code
  stratum: timing
  task: >-
    A click disables the button and sets its text to "Wait 3" at once, then "Wait 2" and "Wait 1" at intervals of a
    second. Three seconds after the click it is enabled and reads "Resend".
  html: <button id="btn">Send code</button><button id="help">Help</button>
  reference: |
    const button = document.querySelector('#btn');
    function show(left) {
      button.disabled = left > 0;
      button.textContent = left > 0 ? `Wait ${left}` : 'Resend';
      if (left > 0) setTimeout(() => show(left - 1), 1000);
    }
    button.addEventListener('click', () => show(3));
  scenarios:
    - steps: [{ click: "#btn" }, { wait: 1500 }, { wait: 1000 }, { wait: 1000 }, { wait: 2000 }, { click: "#btn" }, { wait: 1500 }]
