"""How numbers, scales, units and months are spelled. Commas part entries, spaces part spellings."""

from decimal import Decimal
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: Decimal


def _counted(entries: str, first: int = 1, step: int = 1) -> dict[str, int]:
    return {
        word: first + step * position
        for position, entry in enumerate(entries.split(","))
        for word in entry.split()
    }


def _sized(entries: str) -> dict[str, Decimal]:
    """Each entry is a size and its spellings, in which `_` stands for a space."""
    split = (entry.split() for entry in entries.split(","))
    return {word.replace("_", " "): Decimal(size) for size, *words in split for word in words}


NUMBERS = _counted(
    """zero शून्य, one एक, two दो zwei deux dos, three तीन drei trois tres, four चार vier quatre
    cuatro, five पाँच पांच fünf cinq cinco, six छह छः sechs seis, seven सात sieben siete, eight आठ
    acht huit ocho, nine नौ neun neuf nueve, ten दस zehn dix diez, eleven ग्यारह, twelve बारह zwölf
    douze doce, thirteen तेरह, fourteen चौदह, fifteen पंद्रह, sixteen सोलह, seventeen सत्रह,
    eighteen अठारह, nineteen उन्नीस""",
    first=0,
) | _counted(
    """twenty बीस, thirty तीस, forty चालीस, fifty पचास, sixty साठ, seventy सत्तर, eighty अस्सी,
    ninety नब्बे""",
    first=20,
    step=10,
)
ORDINALS = _counted(
    """first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh, twelfth,
    thirteenth, fourteenth, fifteenth, sixteenth, seventeenth, eighteenth, nineteenth, twentieth"""
)
HAN_DIGITS = _counted("零 〇, 一, 二 两 兩, 三, 四, 五, 六, 七, 八, 九", first=0)
# Words that state a figure without being one; a quote may use them where the claim has digits.
IMPLIED = {
    "half": "50% 0.5",
    "halved": "50%",
    "quarter": "25%",
    "twice": "2",
    "double": "2",
    "doubled": "2; 100%",
    "tripled": "3; 200%",
    "quadrupled": "4; 300%",
    "hourly": "1 hour",
    "daily": "1 day",
    "weekly": "1 week",
    "monthly": "1 month",
    "quarterly": "3 months",
    "yearly": "1 year",
    "annual": "1 year",
    "annually": "1 year",
    "fortnight": "2 weeks",
    "fortnightly": "2 weeks",
    "millennium": "1,000 years",
    "centenary": "100 years",
    "decade": "10 years",
    "century": "100 years",
    "pound": "£ lb",
    "pounds": "£ lb",
    "degrees": "°C °F",
}
DENOMINATORS = {"half": 2, "quarter": 4} | {word: n for word, n in ORDINALS.items() if n > 2}
SCALES = _sized(
    """10 十, 12 dozen, 1e2 hundred सौ 百,
    1e3 thousand thousands हज़ार हजार tausend mille тыс тысяч 千,
    1e4 万 萬, 1e5 lakh lakhs lac लाख,
    1e6 million millions millionen millones millón milhões milioni
    mio mn mln मिलियन млн миллионов,
    1e7 crore crores cr करोड़ करोड, 1e8 亿 億,
    1e9 billion billions bn milliarde milliarden milliard milliards mrd mil_millones
    अरब बिलियन млрд миллиардов,
    1e12 trillion trillions tn trn billionen ट्रिलियन 兆"""
)
SCALE_LETTERS = _sized("1e3 k K, 1e6 m M, 1e9 b B, 1e12 T")  # as in $5m; alone, 5m is a length

_UNITS = {
    "percent": "1 % ％ percent per_cent pct prozent pour_cent por_ciento प्रतिशत फीसदी फ़ीसदी 百分之",
    "points": """1 percentage_point percentage_points pp 个百分点 प्रतिशत_अंक,
        0.01 basis_point basis_points bp""",
    "power": """1 W watt watts, 1e3 kW kilowatt kilowatts किलोवाट 千瓦 кВт, 1e6 MW MWe MWp megawatt
        megawatts मेगावाट 兆瓦 МВт, 1e9 GW GWe GWp gigawatt gigawatts गीगावाट 吉瓦 ГВт,
        1e12 TW terawatt terawatts, 1e-3 mW milliwatts, 745.7 hp horsepower""",
    "energy": """1 Wh, 1e3 kWh kilowatt_hour kilowatt_hours 千瓦时, 1e6 MWh megawatt_hour
        megawatt_hours 兆瓦时, 1e9 GWh gigawatt_hour gigawatt_hours, 1e12 TWh terawatt_hours,
        0.000277778 joule joules, 0.277778 kJ, 277.778 MJ, 1.16222 kcal calories, 0.293071 BTU""",
    "length": """1e-9 nm nanometres nanometers, 1e-6 µm μm micron microns,
        1e-3 mm millimetres millimeters 毫米,
        0.01 cm centimetres centimeters 厘米,
        1 m metre metres meter meters मीटर 米, 1e3 km kilometre kilometres kilometer kilometers
        kms किलोमीटर किमी 公里 千米 км, 0.0254 inch inches, 0.3048 ft foot feet,
        0.9144 yd yard yards, 1609.344 mi mile miles, 1852 nautical_mile nautical_miles""",
    "area": """1 m² sq_m sqm square_metre square_metres square_meter square_meters,
        1e4 ha hectare hectares, 1e6 km² sq_km square_kilometres square_kilometers,
        0.09290304 ft² sq_ft square_foot square_feet, 4046.8564 acre acres,
        2589988.11 sq_mi square_mile square_miles""",
    "volume": """1e-3 ml mL cc millilitre millilitres milliliter milliliters, 0.01 cl, 0.1 dl dL,
        1 litre litres liter liters, 1e3 m³ cubic_metres cubic_meters, 0.0295735 fl_oz,
        0.473176 pint pints, 3.785412 gallon gallons, 158.987 barrel barrels,
        0.005 tsp teaspoon teaspoons, 0.015 tbsp tablespoon tablespoons""",
    "speed": """1 km/h kph kilometres_per_hour kilometers_per_hour, 1.609344 mph miles_per_hour,
        3.6 m/s, 1.852 knot knots""",
    "mass": """1e-9 ng nanograms, 1e-6 mcg µg μg microgram micrograms, 1e-3 mg milligram milligrams,
        1 g gram grams, 1e3 kg kgs kilo kilos kilogram kilograms किलोग्राम 公斤 千克,
        1e6 tonne tonnes ton tons tonnen टन 吨, 28.349523 oz ounce ounces, 453.59237 lb lbs""",
    "voltage": "1e-3 mV millivolts, 1 V volt volts, 1e3 kV kilovolt kilovolts",
    "current": "1e-3 mA milliamps, 1 amp amps ampere amperes",
    "charge": "1e-3 mAh, 1 Ah",
    "pressure": "1 Pa, 100 hPa mbar, 1e3 kPa, 1e6 MPa, 1e5 bar, 6894.757 psi, 133.322 mmHg",
    "concentration": "1 ppb parts_per_billion, 1e3 ppm parts_per_million",
    "substance": "1e-9 nmol, 1e-6 µmol μmol, 1e-3 mmol, 1 mol",
    "potency": "1 IU",
    "data rate": """1e3 Kbps kbps kbit/s kb/s, 1e6 Mbps Mbit/s Mb/s, 1e9 Gbps Gbit/s Gb/s,
        1e12 Tbps, 8e3 kB/s KB/s, 8e6 MBps MB/s, 8e9 GBps GB/s""",
    "data": """1 byte bytes, 1024 kB KB KiB kilobyte kilobytes, 1048576 MB MiB megabyte megabytes,
        1073741824 GB GiB gigabyte gigabytes, 1099511627776 TB TiB terabyte terabytes,
        1125899906842624 PB PiB petabyte petabytes, 0.125 bit bits, 128 Kb kbit kilobits,
        131072 Mb Mbit megabit megabits, 134217728 Gb Gbit gigabit gigabits""",
    "frequency": "1 Hz hertz, 1e3 kHz, 1e6 MHz megahertz, 1e9 GHz gigahertz",
    "time": """1e-9 ns nanosecond nanoseconds, 1e-6 µs μs microsecond microseconds,
        1e-3 ms millisecond milliseconds 毫秒, 1 s sec
        second seconds सेकंड 秒, 60 min mins minute minutes मिनट 分钟,
        3600 h hr hrs hour hours घंटे 小时,
        86400 day days दिन 天, 604800 week weeks, 2629800 month months महीने 个月,
        31557600 year years साल वर्ष, 315576000 decades""",
    "celsius": "1 °C ℃ degrees_celsius",
    "fahrenheit": "1 °F ℉ degrees_fahrenheit",
    "morning": "1 am a.m.",
    "afternoon": "1 pm p.m.",
    "era": "1 BC BCE",
    "$": "1 $ US$ USD dollar dollars डॉलर 美元, 0.01 cent cents",
    "€": "1 € EUR euro euros यूरो 欧元",
    "£": "1 £ GBP 英镑, 0.01 p pence",
    "₹": "1 ₹ Rs Rs. INR rupee rupees रुपये रुपए रु रु.",
    "¥": "1 ¥ ￥ JPY CNY RMB yen yuan 元 円 日元",
    "AUD": "1 AUD A$ AU$ australian_dollars",
    "CAD": "1 CAD C$ CA$ canadian_dollars",
    "NZD": "1 NZD NZ$",
    "HKD": "1 HKD HK$",
    "SGD": "1 SGD S$",
    "BRL": "1 BRL R$ reais",
    "CHF": "1 CHF swiss_francs",
    "KRW": "1 KRW ₩",
    "RUB": "1 RUB ₽ roubles rubles",
} | {code: f"1 {code}" for code in ("AED", "DKK", "MXN", "NOK", "PLN", "SAR", "SEK", "ZAR")}
UNITS = {
    spelling: Unit(dimension, size)
    for dimension, entries in _UNITS.items()
    for spelling, size in _sized(entries).items()
}
CURRENCIES = {*"$€£₹¥"} | {dimension for dimension in _UNITS if dimension.isupper()}

MONTHS = _counted(
    """january jan januar janvier enero janeiro gennaio января जनवरी,
    february feb februar février febrero fevereiro febbraio февраля फ़रवरी फरवरी,
    march mar märz mars marzo março марта मार्च,
    april apr avril abril aprile апреля अप्रैल,
    may mai mayo maio maggio мая मई,
    june jun juni juin junio junho giugno июня जून,
    july jul juli juillet julio julho luglio июля जुलाई,
    august aug août agosto августа अगस्त,
    september sep sept septembre septiembre setembro settembre сентября सितंबर सितम्बर,
    october oct oktober octobre octubre outubro ottobre октября अक्टूबर अक्तूबर,
    november nov novembre noviembre novembro ноября नवंबर नवम्बर,
    december dec dezember décembre diciembre dezembro dicembre декабря दिसंबर दिसम्बर"""
)
