BEGIN TRANSACTION;
CREATE TABLE records (
        id INTEGER PRIMARY KEY, file TEXT NOT NULL, cell TEXT NOT NULL, question TEXT NOT NULL,
        shape TEXT NOT NULL, shown TEXT NOT NULL, reading TEXT NOT NULL, record TEXT NOT NULL,
        hash TEXT NOT NULL
    );
INSERT INTO "records" VALUES(1,'book.xlsx','Data!E2','net margin in 2024','e9e6b4b5b9433d56','0.12','''12%','{"version":1,"question":"net margin in 2024","cell":"Data!E2","ranges":["Data!A1:C5"],"status":"ok","kind":"number","value":"0.12","units":["%"],"display":"12%","shown":["0.12","''12%"],"reason":"","steps":[{"label":"Net income, 2024","value":"150","reading":"USD 150 thousand","cells":["C5"],"how":"cell"},{"label":"Revenue, 2024","value":"1250","reading":"USD 1,250 thousand","cells":["C3"],"how":"cell"},{"label":"Units","value":"(USD in thousands)","reading":"(USD in thousands)","cells":["A1"],"how":"title"},{"label":"Net margin","value":"0.12","reading":"12%","cells":[],"how":"C5 \u00f7 C3"}],"formulas":["=C5/C3"],"formula_is_live":true,"notes":["Read as: net margin (Net income, 2024 \u00f7 Revenue, 2024).","Net margin is worked out as net income / revenue."],"checks":[{"name":"grounded","outcome":"passed","detail":""}],"program":"net_income_2024 = table.cell(''Net income'', ''2024'')\nrevenue_2024 = table.cell(''Revenue'', ''2024'')\nnet_margin = percent(net_income_2024 / revenue_2024)\nresult = net_margin\n","program_version":1,"planner":"builtin","prompt_version":"","rejected":[],"shape":["the column \"2023\" in USD thousand","the column \"2024\" in USD thousand","the row \"Revenue\"","the row \"Cost of sales\"","the row \"Net income\""],"choices":[],"reads":[{"sheet":"Data","letters":"A","name":"","count":1,"hash":"973f0793a3d9f5f4da13a1c36769bbff37410e16227d0e261a9781100ea371f8","rows":[1],"values":["(USD in thousands)"],"labels":[]},{"sheet":"Data","letters":"C","name":"2024","count":2,"hash":"7b1d34d5717228080cb692d850404f3a0c6b3a856abe92b97d32fd3385873f99","rows":[3,5],"values":["1250","150"],"labels":["Revenue","Net income"]}],"today":"2026-12-25","engine":"0.0.1","user":"analyst","time":"2026-12-25T04:47:58Z"}','3244286c3b945217cace88e24fdcf4097719cb82b1e81a23cdd4c338884a29c1');
CREATE INDEX by_question ON records (question);
CREATE TRIGGER never_changed BEFORE UPDATE ON records
        BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER never_deleted BEFORE DELETE ON records
        BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
COMMIT;
PRAGMA user_version = 1;
