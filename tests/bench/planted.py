"""Plant 50 faults among 50 sound sentences, and see what the checker lets through.

python -m tests.bench.planted

It uses the model that the settings name. The sentences are model-written and model-labelled. A
fault has got through if it is still there; repaired sentences are printed, to be read.
"""

import asyncio
import random

from scout_agent.roles.checker import check

from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.report.blocks import statements_in
from scout_agent.report.evidence import Note, Quote, Source
from scout_agent.settings import Settings
from tests.rig.pages import skerrin

# Words of the passage; five sound sentences; then a wrong figure, a wrong name, a negation, a claim
# that will go uncited, and an invented link.
CASES = """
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
KINDS = ("figure", "name", "negation", "uncited", "link")


async def main():
    state, sound, faults = AgentState(), [], {}
    for number, case in enumerate(CASES.strip().split("\n\n"), 1):
        words, *sentences = case.splitlines()
        page, text = next((p, t) for p in skerrin() for t in p.text.splitlines() if words in t)
        state.sources[number] = Source(number, f"http://{page.site}{page.path}", page.title)
        state.notes[number] = Note(number, 1, text, (Quote(number, 0, len(text), text),))
        sound += [(sentence, number) for sentence in sentences[:5]]
        faults |= {(s, number): kind for s, kind in zip(sentences[5:], KINDS, strict=True)}
    mixed = [*sound, *faults]
    random.Random(1).shuffle(mixed)
    marked = [s if faults.get((s, n)) == "uncited" else f"{s[:-1]} [n{n}]." for s, n in mixed]
    drafts = [" ".join(marked[n : n + 20]) for n in range(0, len(marked), 20)]
    async with Model(Settings.load(), lambda _: None) as model:
        results = await asyncio.gather(*(check(text, state.notes, state, model) for text in drafts))
    kept = {sentence.text for blocks, _ in results for sentence in statements_in(blocks)}
    through = [(kind, text) for (text, _), kind in faults.items() if text in kept]
    lost = [text for text, _ in sound if text not in kept]
    print("Repaired:", *sorted(kept - {text for text, _ in mixed}), sep="\n  ")
    print(f"{len(through)} of {len(faults)} faults got through", *through, sep="\n  ")
    print(f"{len(lost)} of {len(sound)} sound sentences were lost or reworded", *lost, sep="\n  ")


if __name__ == "__main__":
    asyncio.run(main())
