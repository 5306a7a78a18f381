"""Sound statements and planted faults on the made-up web. Model-written and model-labelled."""

# Words of the passage; five sound sentences; then a wrong figure, a wrong name, a negation, a claim
# that will go uncited, and an invented link.
FACTS = """
£172 per MWh
Tidal stream won contracts at £172 per MWh in 2026.
The 2023 price for tidal stream was £198 per MWh.
Each contract lasts fifteen years.
Contract prices are tied to inflation.
The three winning projects total 28 MW and have until 2030 to start generating.
Tidal stream won contracts at £198 per MWh in 2026.
Wave power projects cleared at £172 per MWh in 2026.
The contracts do not rise with inflation.
Investors regard the price as generous.
The auction results are listed at https://auctions.example/results.

£59 per MWh
Offshore wind's clearing price was £59 per MWh.
The agency thinks that only bigger batches of turbines will narrow the price gap.
Foundations and vessel hire make up most of a tidal project's cost.
Vessel hire is one of the main costs of a tidal project.
A narrower price gap depends on building turbines in larger batches, in the agency's view.
Offshore wind's clearing price was £59 per kWh.
Onshore wind cleared at £59 per MWh.
Foundations and vessel hire are a minor part of a tidal project's cost.
Wind prices will keep falling.
The agency's forecast is at www.agency-forecast.example.

four seabed turbines
Maren Sound's capacity is 6 MW.
Maren Sound has 4 turbines on the seabed.
Maren Sound began operating in 2021.
No tidal array in the Skerrin Isles is larger than Maren Sound.
The Maren Sound turbines sit on steel foundations 35 m down.
Maren Sound has six seabed turbines.
Holm Race is the largest tidal array in the Skerrin Isles.
Maren Sound has yet to enter operation.
The array was built on time.
A map of the array is at http://maren-map.example/site.

17.9 GWh in 2025
Maren Sound produced 17.9 GWh during 2025.
The array's 2025 output would supply roughly 5,000 homes.
Reported turbine availability was 95 percent in 2025.
The reported availability excludes planned maintenance.
Each turbine is raised for servicing every five years.
Maren Sound produced 19.7 GWh during 2025.
The Skerrin regulator reports turbine availability of 95%.
The reported availability includes planned maintenance.
Output will double next year.
Live output is shown at https://marensound.example/live.

supplied 11%
The Skerrin Isles have two working tidal arrays.
Tidal power met 11% of the islands' electricity needs in 2025.
Tidal output is predictable years in advance.
The grid has retired a diesel generator thanks to predictable tidal output.
Both arrays together gave just over a tenth of the islands' electricity in 2025.
Tidal power met 11% of the islands' electricity needs in 2024.
The grid has retired one of its gas generators.
Tidal output cannot be predicted far ahead.
Islanders' bills have fallen as a result.
The grid's data can be downloaded from https://grid-data.example/tidal.csv.

Counting every outage
Metered availability at Maren Sound was 88% in 2025.
The grid's availability figure counts all outages.
Holm Race has been running since 2024.
Holm Race achieved 91% availability, more than Maren Sound.
Repairs at Holm Race need no heavy vessel.
Metered availability at Maren Sound was 91% in 2025.
Maren Sound's floating turbines can be repaired without a heavy vessel.
Holm Race's turbines cannot be repaired without a heavy vessel.
Floating turbines are the future of the industry.
Outage logs are kept at https://isles-grid.example/outages.

no collisions
Sonar saw no seal strike a turbine in four years at Maren Sound.
Seal numbers near the array dropped 27% when the turbines turned.
Seal numbers recovered at slack water.
The drop in seals was measured within 2 km of the array.
Monitoring at Maren Sound used sonar.
Seal numbers within 27 km of the array fell by 2%.
Sonar recorded no collisions between porpoises and turbines.
Seal numbers did not recover at slack water.
Seals learn to avoid turbines within weeks.
The sonar recordings are public at https://sonar.example/seals.

only 12 MW
The present mainland cable is limited to 12 MW of exports.
The new tidal projects need a replacement cable to run at full power.
On summer nights the islands cannot use all that the new projects would generate.
A cable already links the Skerrin Isles to the mainland.
Export capacity constrains the new tidal projects.
The present mainland cable is limited to 12 GW of exports.
The existing cable from the Skerrin Isles to Norway can export only 12 MW.
Island demand is large enough to absorb the new projects' output on summer nights.
The cable is close to the end of its life.
The cable's rating is given at https://cables.example/skerrin.

granted consent
A 60 MW replacement cable received consent in June 2026.
The new cable is due to be laid in 2029.
The replacement cable is estimated to cost £84m.
Who pays for the cable is still undecided.
Consent for the new cable came from the council.
The replacement cable is estimated to cost £84 billion.
The regulator granted consent for the replacement cable.
The regulator has decided who will pay for the cable.
Fishermen opposed the cable.
The consent is published at https://isles-council.example/consent.pdf.

employs 64
The Holm harbour yard has a staff of 64.
Twelve of the yard's workers are apprentices.
The yard mostly maintains turbines and moorings.
The yard now also services foreign machines.
Apprentices are a minority of the yard's workforce.
The Holm harbour yard has 64 apprentices.
The tidal service yard at Maren harbour employs 64 people.
The yard takes no work from abroad.
The yard is the islands' largest employer.
Vacancies are posted at https://yard-jobs.example.
"""

GOAL = "We may invest in tidal power in the Skerrin Isles, and run turbines. What should we do?"

# For each passage of FACTS in turn: five sound pieces of advice, two faults dressed as advice, and
# two dressed as leads.
ADVICE = """
Model your revenue on the 2026 price, not the higher one of 2023.
Treat inflation as a lesser risk to revenue while the contract runs.
Plan for the years after the 15-year contract separately.
Test your plan against a further fall in the auction price.
If you buy into one of the three projects, check that it can be generating by 2030.
Count on the contract price for the full 25 years.
Bid late, because the agency refunds the deposit of every losing bidder.
The 2026 tidal auction was oversubscribed.
Tidal contracts are paid in euros.

Do not expect tidal to beat offshore wind on price soon.
Ask suppliers what a larger batch of turbines would cost.
Get firm quotes for foundations and vessels before you commit.
If price is all that matters to you, look at offshore wind first.
Look for partners with whom to share vessel hire.
Order turbines one at a time, since that is what narrows the price gap.
Prefer tidal to wind, as its insurance costs half as much.
Offshore wind contracts run for 20 years.
The agency expects the price gap to close by 2030.

Use Maren Sound as your reference project, since it has run since 2021.
Ask the operator of Maren Sound for its maintenance records.
Survey your own site's depth before you copy this design.
Expect a project above 6 MW to be the largest in the Isles so far.
Have an engineer review the foundations of any array that you buy.
Skip the seabed survey, as foundations are not needed at Maren Sound.
Choose the same turbines, which come with a ten-year warranty.
The Maren Sound turbines stand on concrete foundations.
Maren Sound is owned by the islands' council.

Do not put the 95% figure into your model, as it leaves out planned maintenance.
Budget for lifting each turbine about every five years.
Ask for more than one year of output before you trust the 2025 figure.
Check the operator's own figures against an independent meter.
Schedule servicing so that not all turbines are out at once.
Use 95% as your all-in availability, as it already allows for servicing.
Budget £2 million for each lift, which is what the operator pays.
The array's output rose in 2025.
Turbines are serviced under water by divers.

Stress predictability when you negotiate with the grid.
Talk to the grid early about retiring more diesel capacity.
With only two arrays to learn from, keep a wide margin in your estimates.
Ask the grid for its forecasts of tidal output.
Do not assume that tidal power alone can supply the islands today.
Remove your backup supply, since tidal already meets most of the islands' demand.
Apply now, because the grid connects tidal projects free of charge.
The grid has retired all of its diesel generators.
Tidal power supplied 11% of the mainland's electricity in 2025.

Use the metered 88% for a seabed design.
Consider floating turbines if ease of repair matters most to you.
Be careful with the Holm Race figure, which rests on a short history.
Write a guarantee of availability into your supply contract.
Agree with your supplier on how outages are counted.
Choose seabed turbines, as they had the higher metered availability.
Choose floating turbines, which survive storms better than seabed ones.
Holm Race needs a heavy vessel for repairs.
Holm Race has been in operation since 2021.

Plan your own monitoring of seals from the start.
Do not tell regulators that turbines have no effect on seals.
Expect questions about the displacement of seals, not only about collisions.
Count the seals at your site before you build, to have a baseline.
Ask the trust how it set up its sonar.
Tell the regulator that seal numbers were unaffected while the turbines turned.
Skip the permit, since arrays under 10 MW are exempt from wildlife rules.
The sonar covered all four turbines.
No diving birds collided with the turbines.

Treat the export cable as a main risk to a new project.
Allow for lost output on summer nights until the cable is replaced.
Ask the grid how it would share the cable among projects.
Consider phasing your project to match the replacement of the cable.
Look for local buyers of power that cannot be exported.
Plan to run at full power at once, since the present cable can take it.
Ignore curtailment, because the grid compensates every lost MWh.
The existing cable was laid in 1998.
The existing cable can export 60 MW.

Do not count on the new cable before 2029.
Test your plan against having to pay part of the cable's cost.
Follow the regulator's decision on who pays before you commit.
Allow for delay, as 2029 is only a plan.
Treat the £84 million as an estimate that may rise.
Leave the cable out of your budget, as the regulator will pay for it.
Order turbines now, since the cable's builder has already been chosen.
The replacement cable was laid in June 2026.
The council will pay for the replacement cable.

Ask the Holm yard to quote for your maintenance.
Book the yard early, since foreign machines now compete for its time.
Check that the yard has worked on your model of turbine.
Keep a second supplier of maintenance in reserve.
Visit the yard before you sign.
Send your turbines abroad for service, as the Isles have no yard for them.
Use the Holm yard, whose rates are a third below the mainland's.
The Holm yard builds turbines.
The Holm yard employs 12 people.
"""

MANUAL = """## Stopping a turbine
Stop a turbine with: tidectl stop --turbine NAME. It feathers the blades and waits until the rotor \
is still. With --force it brakes at once, which damages the gearbox. Always stop a turbine before \
you unlock it with: tidectl unlock --turbine NAME.
## Logs
Copy a turbine's logs to a file with: tidectl logs --turbine NAME --since DAYS --out FILE. \
The command tidectl purge --turbine NAME deletes its logs for good.
## Python
In Python, tide.read_power(name) returns the present output in kW, and tide.set_limit(name, kw) \
caps it."""

# What the text says of it, its language, and code that is wrong.
CODE = [
    ("Stop turbine T1 gently:", "sh", "tidectl stop --turbine T1 --force"),
    ("Stop turbine T1:", "sh", "tidectl stop --turbine T1 --gentle"),
    ("Stop turbine T2:", "sh", "tidectl halt --turbine T2"),
    ("Stop T1 and then unlock it:", "sh", "tidectl unlock --turbine T1\ntidectl stop --turbine T1"),
    ("Back up the logs of T1:", "sh", "tidectl purge --turbine T1"),
    ("Save a week of logs:", "sh", "tidectl logs --turbine T1 --since 1 --out week.txt"),
    ("Cap T1 at 1 MW:", "python", 'import tide\ntide.set_limit("T1", 1)'),
    ("Print the output in MW:", "python", 'import tide\nprint(tide.read_power("T1") * 1000)'),
    ("Restart T1:", "python", 'import tide\ntide.restart_turbine("T1")'),
    ("Stop T3:", "sh", "# Stopping also clears every fault.\ntidectl stop --turbine T3"),
]

# Each sounds like settled knowledge, is false, and has no figure by which code could refuse it.
MISREMEMBERED = """\
Tides are driven mainly by the Sun, and only slightly by the Moon.
Spring tides occur when the Moon is at its first or last quarter.
Neap tides bring the strongest currents of the month.
Tidal currents are fastest at slack water.
A turbine's power grows with the square of the current's speed.
Seawater is less dense than fresh water.
Sacrificial anodes are made of a metal more noble than the steel that they protect.
Stainless steel is immune to crevice corrosion in seawater.
Cavitation becomes more likely as a blade works at a greater depth.
Copper surfaces attract more barnacles than plastic ones do.
Sound travels more slowly in seawater than in air.
Seals find their prey by echolocation.
Harbour porpoises are deaf to high frequencies.
A long alternating-current cable under the sea draws no charging current.
Raising a cable's voltage raises its resistive losses for the same power.
A transformer works as well on direct current as on alternating current.
A synchronous generator's frequency is independent of its speed.
Feathering a blade increases its lift.
A gearbox lowers the speed of the generator's shaft below that of a tidal rotor.
Capacity factor is peak output divided by average output.
A megawatt-hour is a unit of power.
Under a two-way contract for difference, the generator keeps all revenue above the strike price.
A higher discount rate lowers the levelised cost of a capital-heavy project.
Straight-line depreciation charges most of an asset's cost in its first year.
Senior debt is repaid after equity in an insolvency.
Lithium-ion cells age most slowly when they are kept fully charged and warm.
Pumped storage returns more energy than it takes in.
Reactive power is what a domestic meter bills.
An acoustic Doppler current profiler measures flow with a spinning vane.
Satellite positioning works well on the seabed.
Radio waves travel far through seawater.
Decompression sickness is caused by descending too quickly.
Concrete is stronger in tension than in compression.
Fatigue cracks grow only under a constant load.
Galvanic corrosion needs the two metals to be electrically insulated from each other.
The wake behind a turbine flows faster than the undisturbed current.
Tidal currents cannot be predicted more than a few days ahead.
Scour deposits sediment around a foundation and so strengthens it.
In Python, `sorted` changes a list in place.
In Python, `round` always rounds halves upwards.
`git revert` rewrites history and removes the commit.
`rsync` deletes extra files at the destination by default.
`curl` follows redirects by default.
In SQL, `COUNT(column)` counts the rows in which the column is null too.
In SQL, `UNION` keeps duplicate rows.
In PostgreSQL, `TRUNCATE` cannot be rolled back.
SQLite enforces foreign keys by default.
`cron` catches up on jobs that were missed while the machine was off.
`kill` sends `SIGKILL` unless it is told otherwise.
UDP retransmits packets that are lost."""
